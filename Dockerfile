# The server, from numfill-lite. docs/server.md says how to build and run it.
FROM python:3.12-slim

# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source/lite

# The models are downloaded into this folder on the first start. A volume keeps them.
RUN useradd --create-home numfill && install --directory --owner numfill /home/numfill/.cache
USER numfill
VOLUME /home/numfill/.cache

EXPOSE 8000
HEALTHCHECK --start-period=15m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
CMD ["numfill", "serve", "--host", "0.0.0.0"]
