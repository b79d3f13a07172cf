// A harmonic cursor and a sideband cursor, laid over a spectrum so that dragging redraws no plot.

const MOST_HARMONICS = 40;
const SIDEBANDS = [-2, -1, 1, 2];
const SNAP_PIXELS = 5;

function addTo(parent, tag, className) {
  return Object.assign(parent.appendChild(document.createElement(tag)), { className });
}

class Cursors {
  // `hz` and `spacing` are in hertz, whatever the axis shows. `view` gives `shaftHz`, and
  // `scale`, the axis's units in a hertz.
  constructor(plot, view, hz, spacing) {
    Object.assign(this, { plot, view, hz, spacing, showsHarmonics: false, showsSidebands: false });
    this.layer = addTo(plot.figure, "div", "cursors");
    this.lines = addTo(this.layer, "div", "lines");
    this.readOut = addTo(plot.figure, "output", "quiet");
    this.harmonic = this.addHandle("harmonic", () => this.hz, (to) => this.moveTo(to));
    this.sideband = this.addHandle("sideband", () => this.hz + this.spacing, (to) => {
      this.spacing = Math.abs(to - this.hz);
      this.showsHarmonics = this.showsSidebands = true;
    });
    plot.figure.addEventListener("draw", () => this.draw());
    plot.on("plotly_relayout", () => this.draw());
    // A click brings the cursor to a peak, also after a zoom has left it out of sight.
    plot.on("plotly_click", ({ points }) => {
      this.moveTo(this.nearestPeak(points[0].x / view.scale));
      this.draw();
    });
  }

  moveTo(hz) {
    this.hz = hz;
    this.showsHarmonics = true;
  }

  addHandle(name, position, move) {
    const handle = addTo(this.layer, "button", `${name} on-screen`);
    Object.assign(handle, { textContent: name[0].toUpperCase(), ariaLabel: `${name} cursor` });
    const place = (hz) => {
      const [low, high] = this.range;
      move(Math.min(Math.max(hz, low, this.pixelHz), high));
      this.draw();
    };
    const under = (event) =>
      this.range[0] + (event.clientX - this.layer.getBoundingClientRect().left) * this.pixelHz;
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && place(under(event));
    handle.onpointerup = () => place(this.nearestPeak(position()));
    handle.onkeydown = (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      place(position() + direction * this.pixelHz * (event.shiftKey ? 5 : 0.1));
    };
    return handle;
  }

  get range() {
    return this.plot.area.layout.xaxis.range.map((x) => x / this.view.scale);
  }

  get pixelHz() {
    const [low, high] = this.range;
    return (high - low) / this.layer.clientWidth;
  }

  // The curve as a function of its points' numbers.
  get curve() {
    const { x0, dx, y } = this.plot.spec.data[0];
    const { scale } = this.view;
    return { y, hzOf: (n) => (x0 + n * dx) / scale, numberOf: (hz) => Math.round((hz * scale - x0) / dx) };
  }

  nearestPeak(hz) {
    const { y, hzOf, numberOf } = this.curve;
    const reach = SNAP_PIXELS * this.pixelHz;
    let best = numberOf(hz);
    for (let n = numberOf(hz - reach); n <= numberOf(hz + reach); n++) if (y[n] > y[best]) best = n;
    const [before, top, after] = [y[best - 1], y[best], y[best + 1]];
    if (!(top > before && top >= after)) return hz;
    return hzOf(best + (after - before) / (4 * top - 2 * before - 2 * after)); // a parabola's apex
  }

  draw() {
    const { margin, height } = this.plot.spec.layout;
    const top = this.plot.area.offsetTop + margin.t;
    this.layer.style.cssText = `left: ${margin.l}px; right: ${margin.r}px; top: ${top}px;
      height: ${height - margin.t - margin.b}px`;
    const [low, high] = this.range;
    const put = (element, hz) => {
      element.style.left = `${(100 * (hz - low)) / (high - low)}%`;
      element.hidden = hz < low || hz > high;
    };
    put(this.harmonic, this.hz);
    put(this.sideband, this.hz + this.spacing);
    this.lines.replaceChildren();
    for (let k = 1; this.showsHarmonics && k <= MOST_HARMONICS && (k - 1) * this.hz < high; k++) {
      put(addTo(this.lines, "i", "harmonic"), k * this.hz);
      for (const side of this.showsSidebands ? SIDEBANDS : []) {
        put(addTo(this.lines, "i", "sideband"), k * this.hz + side * this.spacing);
      }
    }
    const { shaftHz } = this.view;
    const spelt = (hz) => `${hz.toFixed(2)} Hz` + (shaftHz ? ` = ${(hz / shaftHz).toFixed(3)}×` : "");
    const level = this.curve.y[this.curve.numberOf(this.hz)]?.toPrecision(3);
    const harmonics = `Harmonics of ${spelt(this.hz)}` + (level ? `: ${level} ${this.plot.spec.data[0].meta}`.trimEnd() : "");
    const sidebands = this.showsSidebands ? `; sidebands ± ${spelt(this.spacing)}` : "";
    this.readOut.textContent = this.showsHarmonics ? harmonics + sidebands : "";
  }
}
