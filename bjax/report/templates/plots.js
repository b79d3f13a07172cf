// Drawing each figure with Plotly when it comes into view, and all of them for printing.

const PLOT_CONFIG = {
  displaylogo: false,
  showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "resetScale2d", "toImage"]],
};

class Plot {
  constructor(figure) {
    this.figure = figure;
    this.area = figure.querySelector(".plot");
    this.isDrawn = false;
    figure.plot = this;
  }

  // Plotly's data and layout. Plotly writes the reader's zoom back into them.
  get spec() {
    return (this.parsed ??= dataOf(this.figure));
  }

  // Draws it afresh. Plotly is done with these kinds of trace by the time that it returns.
  draw() {
    const { data, layout } = this.spec;
    layout.width = this.area.clientWidth;
    layout.datarevision = (layout.datarevision ?? 0) + 1;
    // On a touch screen a finger must scroll the page; the plot's buttons turn zooming on.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode ??= false;
    Plotly.react(this.area, data, layout, PLOT_CONFIG);
    if (!this.isDrawn) this.figure.dispatchEvent(new Event("firstdraw", { bubbles: true }));
    this.isDrawn = true;
    this.figure.dispatchEvent(new Event("draw"));
  }

  update() {
    if (this.isDrawn) this.draw();
  }

  fit() {
    if (this.isDrawn && this.area.clientWidth === this.spec.layout.width) return;
    this.figure.dispatchEvent(new Event("needed", { bubbles: true }));
    if (this.area.clientWidth) this.draw();
  }
}

const plots = [...document.querySelectorAll("figure")].map((figure) => new Plot(figure));
const inView = new Set();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) inView.add(target.plot);
      else inView.delete(target.plot);
    }
    fitInView();
  },
  { rootMargin: "200px" },
);

// One at a time, so that scrolling past a plot costs nothing.
function fitInView() {
  for (const plot of inView) setTimeout(() => inView.has(plot) && plot.fit());
}

for (const plot of plots) watcher.observe(plot.figure);
addEventListener("resize", fitInView);
// Browsers lay a page out for paper only after this event, so it takes the paper's width first.
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  for (const plot of plots) plot.fit();
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  fitInView();
});
