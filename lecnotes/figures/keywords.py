"""The keywords that plotly knows. It ignores any other in silence, so the builders refuse them."""

import re
from collections.abc import Iterable

_TRACE = """customdata dx dy hoverinfo hoverlabel hovertemplate hovertemplatefallback hovertext ids
legend legendgroup legendgrouptitle legendrank legendwidth meta name opacity showlegend text
textfont texttemplate texttemplatefallback type uid uirevision visible x x0 xaxis xcalendar
xhoverformat xperiod xperiod0 xperiodalignment y y0 yaxis ycalendar yhoverformat yperiod yperiod0
yperiodalignment zorder"""
_MARKS = f"""{_TRACE} alignmentgroup cliponaxis error_x error_y marker offsetgroup orientation
selected selectedpoints textposition unselected"""
_FIELD = f"""{_TRACE} autocolorscale coloraxis colorbar colorscale connectgaps hoverongaps
reversescale showscale transpose xtype ytype z zauto zhoverformat zmax zmid zmin"""
_WORDS = {
    "scatter": f"""{_MARKS} connectgaps fill fillcolor fillgradient fillpattern groupnorm hoveron
    line mode stackgaps stackgroup textrank""",
    "bar": f"""{_MARKS} base constraintext insidetextanchor insidetextfont offset outsidetextfont
    textangle width""",
    "heatmap": f"{_FIELD} xgap ygap zsmooth",
    "contour": f"{_FIELD} autocontour contours fillcolor line ncontours",
    "layout": """activeselection activeshape annotationdefaults annotations autosize
    autotypenumbers barcornerradius bargap bargroupgap barmode barnorm boxgap boxgroupgap boxmode
    calendar clickanywhere clickmode coloraxis colorscale colorway computed datarevision dragmode
    editrevision extendfunnelareacolors extendiciclecolors extendpiecolors extendsunburstcolors
    extendtreemapcolors font funnelareacolorway funnelgap funnelgroupgap funnelmode geo grid height
    hiddenlabels hoveranywhere hoverdistance hoverlabel hovermode hoversort hoversubplots
    iciclecolorway imagedefaults images legend map margin meta minreducedheight minreducedwidth
    modebar newselection newshape paper_bgcolor piecolorway plot_bgcolor polar scattergap
    scattermode scene selectdirection selectiondefaults selectionrevision selections separators
    shapedefaults shapes showlegend sliderdefaults sliders smith spikedistance sunburstcolorway
    template ternary title transition treemapcolorway uirevision uniformtext updatemenudefaults
    updatemenus violingap violingroupgap violinmode waterfallgap waterfallgroupgap waterfallmode
    width xaxis yaxis""",
}
KNOWN = {kind: set(words.split()) for kind, words in _WORDS.items()}

_MEANT = {
    "xlabel": "x",
    "ylabel": "y",
    "label": "name",
    "alpha": "opacity",
    "c": "color",
    "colour": "color",
    "s": "size",
    "lw": "width",
    "linewidth": "width",
    "ls": "dash",
    "linestyle": "dash",
    "cmap": "colors",
}


def check_keywords(kind: str, keywords: Iterable[str]) -> None:
    """Refuse a keyword that this kind of trace, or the layout, does not have."""
    for word in keywords:
        if word in KNOWN[kind] or re.sub(r"\d+$", "", word) in KNOWN[kind]:
            continue
        outer, _, inner = word.partition("_")
        meant = _MEANT.get(word)
        hint = f" Use {meant}=." if meant else ""
        if inner and outer in KNOWN[kind]:
            hint = f' Use {outer}={{"{inner}": …}}.'
        owner = "A figure" if kind == "layout" else f"A {kind} trace"
        raise TypeError(f"{owner} has no keyword {word}.{hint}")
