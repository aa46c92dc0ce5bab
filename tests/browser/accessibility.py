"""The faults that axe-core calls serious or critical."""

from axe_playwright_python.sync_playwright import Axe

# Contrast is axe's slowest rule, and a page has few kinds of text. So a text is spared once another
# has passed with the same paint, on it and on all around it.
_MEASURE_EACH_KIND_ONCE = """() => {
    const PAINT = ["color", "background-color", "background-image", "opacity", "filter",
        "mix-blend-mode", "font-size", "font-weight", "text-shadow", "-webkit-text-stroke"];
    const kinds = new Map(), numbers = new Map(), passed = new Set();
    const kind = (part) => {
        if (part && !kinds.has(part)) {
            const style = getComputedStyle(part), paint = PAINT.map((name) => style[name]);
            const floats = /absolute|fixed|sticky/.test(style.position);  // over anything at all
            const key = floats ? part : [kind(part.parentElement), paint].join();
            if (!numbers.has(key)) numbers.set(key, numbers.size);
            kinds.set(part, numbers.get(key));
        }
        return kinds.get(part);
    };
    const contrast = axe._audit.checks["color-contrast"], measure = contrast.evaluate;
    contrast.evaluate = function (part, ...rest) {
        if (passed.has(kind(part))) return true;
        let ratio;
        const data = (found) => (ratio = found?.contrastRatio, this.data(found));
        const verdict = measure.call({ ...this, data }, part, ...rest);
        if (verdict === true && ratio) passed.add(kind(part));
        return verdict;
    };
}"""
# What lies inside a formula or a plot is one picture to a screen reader, and nobody sees the
# colours of code in a closed fold. They are most of a page's elements, and axe walks through even
# those that it is told to exclude. So both of its walks are made to pass them by.
_AUDIT = """async () => {
    const closed = new Set(document.querySelectorAll(
        ".katex-html, .ln-plot, details:not([open]) pre:not(:has(a))"));
    for (const part of closed) {
        Object.defineProperty(part, "childNodes", { value: [], configurable: true });
    }
    document.createTreeWalker = (root, show) =>
        Document.prototype.createTreeWalker.call(document, root, show, (part) =>
            closed.has(part.parentNode) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    const found = await axe.run(
        { exclude: [[".katex"], [".ln-plot"]] },
        { preload: false, resultTypes: ["violations"] },
    );
    delete document.createTreeWalker;
    for (const part of closed) delete part.childNodes;
    return found.violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => [id, nodes.slice(0, 3).map(({ html }) => html.slice(0, 150))]);
}"""


def serious_faults(page):
    """The name of each rule that the page breaks, and up to three of the places."""
    page.evaluate(Axe().axe_script)
    page.evaluate(_MEASURE_EACH_KIND_ONCE)
    return page.evaluate(_AUDIT)
