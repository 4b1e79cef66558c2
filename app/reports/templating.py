"""The templates of reports, and under `web/` those of the page. They escape everything that is put into them."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

_TEMPLATES = Environment(
    loader=ChoiceLoader(
        [PackageLoader("barpoint.app.reports"), PrefixLoader({"web": PackageLoader("barpoint.app.web")})]
    ),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
