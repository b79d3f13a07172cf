// Drawing each figure with Plotly when it comes into view, and all of them for printing.

const BY_TOUCH = matchMedia("(pointer: coarse)").matches;
const GO_HOME = { name: "Reset", icon: Plotly.Icons.home, click: (area) => area.parentNode.plot.goHome() };
const PLOT_CONFIG = {
  displaylogo: false,
  showTips: false,
  doubleClick: false, // Plotly would go back to the first range, even in other units.
  displayModeBar: BY_TOUCH || "hover",
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d", GO_HOME, "toImage"]],
};

class Plot {
  constructor(figure) {
    this.figure = figure;
    this.area = figure.querySelector(".plot");
    this.isDrawn = false;
    this.listeners = [["plotly_doubleclick", () => this.goHome()]];
    figure.plot = this;
  }

  // Plotly's data and layout. Plotly writes the reader's zoom back into them.
  get spec() {
    if (!this.parsed) {
      const { layout } = (this.parsed = dataOf(this.figure));
      const first = ({ range, autorange }) => range?.slice() ?? autorange ?? true;
      this.home = { xaxis: first(layout.xaxis), yaxis: first(layout.yaxis) };
      // A finger must scroll the page, until a button turns zooming on.
      if (BY_TOUCH) layout.dragmode = false;
    }
    return this.parsed;
  }

  // Listens to one of Plotly's events, from the first drawing on.
  on(event, listener) {
    this.listeners.push([event, listener]);
  }

  goHome() {
    const changes = Object.entries(this.home).map(([axis, first]) =>
      Array.isArray(first) ? [`${axis}.range`, first.slice()] : [`${axis}.autorange`, first],
    );
    Plotly.relayout(this.area, Object.fromEntries(changes));
  }

  // Plotly is done with these kinds of trace by the time that it returns.
  draw() {
    const { data, layout } = this.spec;
    layout.width = this.area.clientWidth;
    layout.height = this.area.clientHeight;
    layout.datarevision = (layout.datarevision ?? 0) + 1;
    Plotly.react(this.area, data, layout, PLOT_CONFIG);
    for (const [event, listener] of this.listeners.splice(0)) this.area.on(event, listener);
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
  for (const frame of document.querySelectorAll(".wide")) {
    frame.style.setProperty("--fit", 1);
    frame.style.setProperty("--fit", frame.clientWidth / frame.scrollWidth);
  }
  for (const plot of plots) plot.fit();
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  fitInView();
});
