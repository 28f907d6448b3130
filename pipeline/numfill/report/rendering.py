"""Fill a page's template. Every value is escaped, so users' text stays text."""

from typing import Any

import jinja2

from numfill.corpora.formats.yaml_files import dump_yaml


def render_page(template: str, recipe: dict[str, Any], **values: Any) -> str:
    """A page that ends with its recipe, as YAML that a reader can copy and run."""
    return load_template(template).render(recipe=dump_yaml(recipe, for_people=True), **values)


def load_template(name: str, *, escape: bool = True) -> jinja2.Template:
    """Without `escape`, which is for HTML, the caller must escape the values."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("numfill.report"),
        autoescape=escape,
        keep_trailing_newline=not escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(name)
