"""Headless Chromium, at a phone's width."""

import os
import shutil

from selenium import webdriver

from support.requirements import need


def open_browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    need(chromium and driver, "needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 360}})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
