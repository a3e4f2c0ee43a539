"""Drawing a chart as SVG, which needs no script and no network."""

from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup, escape

from bendbook.directives.chart import ChartView
from bendbook.model.jobs import digest
from bendbook.model.problems import BookError
from bendbook.store.cache import Cache


def drawing(cache_dir: Path, view: ChartView, *, standalone: bool = False) -> Markup:
    """In a page it takes the colour of the text around it. A `standalone` one is dark on white."""
    cache, key = Cache(cache_dir / "charts", str), digest(version("vl-convert-python"), view.spec)
    if (svg := cache.get(key)) is None:
        import vl_convert  # it takes a second to start

        try:
            cache.put(key, svg := vl_convert.vegalite_to_svg(view.spec, allowed_base_urls=[]))
        except ValueError as error:
            said = "\n".join(
                line for line in str(error).split("\n")[1:] if not line.lstrip().startswith("at ")
            )
            raise BookError("Vega-Lite cannot draw this chart; mend its `spec`", view.place, said) from error
    tag, _, body = svg.partition(">")
    colours = ' style="color: #1f2328; background: #fff"' if standalone else ""
    words = f"<title>{escape(view.title)}</title><desc>{escape(view.description)}</desc>"
    label = escape(f"{view.title}. {view.description}")
    marks = f'<g aria-hidden="true">{body.removesuffix("</svg>")}</g>'
    return Markup(f'{tag}{colours} role="img" aria-label="{label}">{words}{marks}</svg>')
