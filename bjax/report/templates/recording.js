// One recording's controls: hertz or orders, the carrier band, and each fault's expected lines.

const BY_ORDER = ["envelope", "map", "velocity"];
const HEADROOM = 1.25; // over the highest line, for the faults' names

const bytesOf = ({ bdata }) => Uint8Array.from(atob(bdata), (character) => character.charCodeAt(0));

class RecordingView {
  constructor(section) {
    Object.assign(this, dataOf(section));
    this.form = section.querySelector("form");
    const figures = [...section.querySelectorAll("figure")];
    this.plots = Object.fromEntries(figures.map((figure) => [figure.dataset.name, figure.plot]));
    this.scale = 1;
    const { envelope, velocity, map } = this.plots;
    for (const [curve] of [envelope.spec.data, velocity.spec.data]) {
      curve.y = new Float32Array(bytesOf(curve.y).buffer);
    }
    envelope.spec.layout.showlegend = false;

    const spacing = this.sidebandHz || this.shaftHz || this.linesHz / 5;
    new Cursors(envelope, this, this.linesHz, spacing).showsHarmonics = this.isFault;
    const first = this.shaftHz || velocity.spec.layout.xaxis.range[1] / 20;
    new Cursors(velocity, this, first, first / 2);

    map.on("plotly_click", ({ points }) => this.chooseCarrier(points[0].y));
    const actions = { axis: this.showAxis, band: this.showBand, fault: this.showFaults };
    this.form.addEventListener("change", ({ target }) => actions[target.name].call(this));
  }

  showAxis() {
    const unit = this.form.elements.axis.value;
    const scale = unit === "Hz" ? 1 : 1 / this.shaftHz;
    const scaled = (x) => x && (x * scale) / this.scale;
    for (const name of BY_ORDER) {
      const { data, layout } = this.plots[name].spec;
      for (const trace of data) {
        if (trace.x) trace.x = trace.x.map(scaled);
        else Object.assign(trace, { x0: scaled(trace.x0), dx: scaled(trace.dx) });
        trace.hovertemplate &&= trace.hovertemplate.replace(/} \w+/, `} ${unit}`);
      }
      for (const shape of layout.shapes.filter(({ xref }) => !xref)) {
        Object.assign(shape, { x0: scaled(shape.x0), x1: scaled(shape.x1) });
      }
      layout.xaxis.range = layout.xaxis.range.map(scaled);
      layout.xaxis.title.text = unit;
      this.plots[name].home.xaxis = this.plots[name].home.xaxis.map(scaled);
    }
    this.scale = scale;
    for (const name of BY_ORDER) this.plots[name].update();
  }

  // The band that lies closest around it, which is the one that the map's row shows.
  chooseCarrier(hz) {
    const misfits = this.bands.map(([low, high]) => Math.max(high - hz, hz - low));
    this.form.elements.band.value = misfits.indexOf(Math.min(...misfits));
    this.showBand();
  }

  showBand() {
    const { envelope, map, spectrum } = this.plots;
    const menu = this.form.elements.band;
    const [low, high] = this.bands[menu.value];
    const { top, roots } = this.envelopes[menu.value];
    const [curve, ...marks] = envelope.spec.data;
    curve.y = Float32Array.from(bytesOf(roots), (root) => top * (root / 255) ** 2);
    const highest = HEADROOM * top || 1;
    for (const mark of marks) mark.y = mark.y.map((y) => y && (y * highest) / envelope.home.yaxis[1]);
    envelope.home.yaxis = [0, highest];
    envelope.spec.layout.yaxis.range = [0, highest];
    const caption = envelope.figure.querySelector("figcaption");
    caption.textContent = caption.textContent.replace(/\d.*Hz/, menu.selectedOptions[0].text.match(/.*Hz/)[0]);
    Object.assign(map.spec.layout.shapes[0], { y0: low, y1: high });
    Object.assign(spectrum.spec.layout.shapes[0], { x0: low, x1: high });
    for (const plot of [envelope, map, spectrum]) plot.update();
  }

  showFaults() {
    const chosen = new FormData(this.form).getAll("fault");
    const { envelope } = this.plots;
    for (const mark of envelope.spec.data.slice(1)) mark.visible = chosen.includes(mark.meta);
    envelope.update();
  }
}

// A view is made when one of its plots or controls is first needed.
for (const section of document.querySelectorAll("section.recording")) {
  const start = () => (section.view ??= new RecordingView(section));
  section.addEventListener("needed", start);
  section.addEventListener("input", start);
}
