// The interactive part of a report. Users' text goes only into textContent, since Plotly reads tags.
"use strict";
(() => {
  const element = (id) => document.getElementById(id);
  const data = JSON.parse(element("explorer-data").textContent);
  const config = { responsive: true, displaylogo: false, showSendToCloud: false };
  const inkColour = "#222";
  const pickedColour = "#d55e00";

  const unpacked = (text, Type) =>
    new Type(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const rounded = (value) => Number(value.toPrecision(3));

  function layout(labels, height, more = {}) {
    const axis = (text) => ({ title: { text }, zeroline: false, showgrid: false, showline: true,
                              mirror: true, ticks: "outside", exponentformat: "none", automargin: true });
    return { height, margin: { t: 30, r: 130 }, showlegend: false, hovermode: "closest",
             font: { size: 14, color: inkColour }, ...more,
             xaxis: { ...axis(labels[0]), ...more.xaxis }, yaxis: { ...axis(labels[1]), ...more.yaxis } };
  }

  /** The two inputs of a range, which keep the last valid one. */
  class Range {
    constructor(name, redraw) {
      this.inputs = [element(`${name}-low`), element(`${name}-high`)];
      this.inputs.forEach((input) => input.addEventListener("input", redraw));
    }

    use(scale) {
      this.scale = scale;
      this.ends = scale.range.map(rounded);
      this.isLogarithmic = this.ends[0] > 0;
      this.inputs.forEach((input, end) => (input.value = this.ends[end]));
    }

    /** Plotly has no logarithmic colours, so it gets the logarithms, with our labels. */
    colours() {
      const [low, high] = this.inputs.map((input) => input.valueAsNumber);
      if (low < high && (low > 0 || !this.isLogarithmic)) this.ends = [low, high];
      const [min, max] = this.isLogarithmic ? this.ends.map(Math.log) : this.ends;
      const digits = this.isLogarithmic && max - min > 3 ? 1 : 2;
      const ticks = [1, 2, 3].map((i) => min + (i * (max - min)) / 4)
        .map((at) => Number((this.isLogarithmic ? Math.exp(at) : at).toPrecision(digits)));
      const ticktext = [this.ends[0], ...ticks, this.ends[1]];
      const tickvals = this.isLogarithmic ? ticktext.map(Math.log) : ticktext;
      const { colours, label } = this.scale;
      return { cmin: min, cmax: max,
               colorscale: colours.map((colour, i) => [i / (colours.length - 1), colour]),
               colorbar: { title: { text: label, side: "right" }, tickvals, ticktext, thickness: 16 } };
    }
  }

  function showModel(model) {
    const outside = -32768;
    const [viewChoice, field, step] = ["view", "field", "step"].map(element);
    const last = model.steps.length - 1;
    const range = new Range("model", draw);

    function draw() {
      const view = model.views[viewChoice.selectedIndex];
      const logs = (text) => unpacked(text, Int16Array);
      const own = logs(view.steps[step.value]);
      const first = field.value === "ratio" ? logs(view.steps[0]) : null;
      const band = view.lower && Number(step.value) === last ? [logs(view.lower), logs(view.upper)] : null;
      const seen = logs(view.seen);
      const image = (sample) =>
        Array.from({ length: own.length / view.width }, (_, row) =>
          Array.from({ length: view.width }, (_, column) => {
            const i = row * view.width + column;
            return own[i] === outside ? null : sample(i);
          }));
      const value = (log) => rounded(Math.exp(log / 1000));
      const text = image((i) =>
        `<b>${value(own[i])} Ω m</b>` +
        (band ? `<br>${value(band[0][i])} to ${value(band[1][i])}` : "") +
        (first ? `<br>${value(own[i] - first[i])} times the reference` : "") +
        (seen[i] < 0 ? "<br>The readings say little here" : ""));
      const grid = { type: "heatmap", x0: view.first[0], dx: view.step[0], y0: view.first[1], dy: view.step[1] };
      const width = view.width * view.step[0];
      const height = (own.length / view.width) * view.step[1];
      const fitting = (0.8 * element("model-plot").clientWidth * height) / width;
      element("step-name").textContent = model.steps[step.value];
      Plotly.react("model-plot", [
        { ...grid, z: image((i) => (own[i] - (first ? first[i] : 0)) / 1000), text, coloraxis: "coloraxis",
          hoverongaps: false, hovertemplate: "%{text}<br>at %{x:.2f}, %{y:.2f}<extra></extra>" },
        { ...grid, z: image((i) => (seen[i] < 0 ? 1 : null)), showscale: false, hoverinfo: "skip",
          opacity: 0.65, colorscale: [[0, "white"], [1, "white"]] },
        { x: view.electrodes.map((at) => at[0]), y: view.electrodes.map((at) => at[1]), mode: "markers",
          marker: { size: 4, color: inkColour }, hoverinfo: "skip" },
      ], layout(view.labels, Math.min(Math.max(fitting, 220), 560) + 110, {
        coloraxis: range.colours(), uirevision: view.upright ? view.name : "map",
        xaxis: { range: [view.first[0], view.first[0] + width], constrain: "domain" },
        yaxis: { range: [view.first[1], view.first[1] + height], constrain: "domain",
                 scaleanchor: view.upright && fitting < 220 ? false : "x" },
      }), config);
    }

    element("model-part").hidden = false;
    viewChoice.append(...model.views.map((view) => new Option(view.name)));
    step.max = step.value = last;
    element("view-control").hidden = model.views.length === 1;
    element("step-control").hidden = element("field-control").hidden = last === 0;
    field.addEventListener("input", () => range.use(model[field.value]));
    [viewChoice, field, step].forEach((control) => control.addEventListener("input", draw));
    range.use(model.resistivity);
    draw();
  }

  function showReadings(readings) {
    const numbers = unpacked(readings.rows, Float32Array);
    const rows = Array.from({ length: numbers.length / 10 }, (_, i) => {
      const [a, b, m, n, x, y, measured, predicted, residual, state] = numbers.subarray(10 * i, 10 * i + 10);
      const electrodes = [a, b, m, n];
      return { electrodes, key: electrodes.join(), x, y, measured, predicted, residual, state };
    });
    const quantity = element("quantity");
    const range = new Range("readings", draw);
    // Rows of the file: a reading's four numbers, or an electrode's own.
    const picked = new Set(rows.filter((row) => row.state === 2).map((row) => row.key));
    const keyOf = (electrode) => `${electrode},,,`;
    const isPicked = (row) => picked.has(row.key) || row.electrodes.some((i) => picked.has(keyOf(i)));
    const type = rows.length > 5000 ? "scattergl" : "scatter";
    const text = rows.map((row) =>
      `a, b, m, n: ${row.electrodes.join(", ")}<br>Measured: ${rounded(row.measured)}` +
      (readings.has_model ? `<br>Predicted: ${rounded(row.predicted)}<br>Residual: ${rounded(row.residual)}` : ""));
    // Without a pseudosection, bad readings stand out best in the order of the file.
    const places = (list) => readings.is_pseudosection
      ? { x: list.map((row) => row.x), y: list.map((row) => row.y) }
      : { x: list.map((row) => row.x), y: list.map((row) => row[quantity.value]) };
    const size = Math.max(4, Math.min(11, 260 / Math.sqrt(rows.length), 850 / readings.electrodes.length));

    function draw() {
      const shown = (row) => (range.isLogarithmic ? Math.log(row[quantity.value]) : row[quantity.value]);
      const gone = rows.filter(isPicked);
      const common = { mode: "markers", unselected: { marker: { opacity: 1 } } };
      const marks = (list, symbol, color) =>
        ({ ...common, ...places(list), type, hoverinfo: "skip", marker: { symbol, color, size: size + 3 } });
      const picking = { dragmode: "select", uirevision: "kept", selections: [], selectionrevision: performance.now() };
      element("count").textContent = `${gone.length} of ${rows.length} readings picked`;
      Plotly.react("readings-plot", [
        { ...common, ...places(rows), type, text, customdata: rows.map((row) => row.key), hoverinfo: "text",
          marker: { symbol: "square", size, color: rows.map(shown), coloraxis: "coloraxis" } },
        marks(rows.filter((row) => row.state === 1), "circle-open", inkColour),
        marks(gone, "x", pickedColour),
      ], layout(readings.is_pseudosection ? readings.labels : ["Reading", range.scale.label], 460, {
        ...picking, coloraxis: range.colours(),
        yaxis: readings.is_pseudosection ? { autorange: "reversed" }
          : { type: range.isLogarithmic ? "log" : "linear", uirevision: quantity.value },
      }), config);
      const { electrodes, electrode_labels: labels } = readings;
      const keys = electrodes.map((at) => keyOf(at[0]));
      Plotly.react("electrodes-plot", [
        { ...common, x: electrodes.map((at) => at[1]), y: electrodes.map((at) => at[2]), customdata: keys,
          text: electrodes.map((at) => `Electrode ${at[0]}`), hoverinfo: "text",
          marker: { size: 9, symbol: keys.map((key) => (picked.has(key) ? "x" : "triangle-down")),
                    color: keys.map((key) => (picked.has(key) ? pickedColour : inkColour)) } },
      ], labels[1] === "y (m)" ? layout(labels, 520, { ...picking, yaxis: { scaleanchor: "x" } })
        : layout(labels, readings.is_pseudosection ? 200 : 460, picking), config);
    }

    function toggle(event) {
      const keys = (event?.points ?? []).map((point) => point.customdata).filter(Boolean);
      const takesBack = keys.every((key) => picked.has(key));
      keys.forEach((key) => (takesBack ? picked.delete(key) : picked.add(key)));
      if (keys.length > 0) setTimeout(draw);  // once Plotly has finished with the event
    }

    element("quantity-control").hidden = !readings.has_model;
    quantity.addEventListener("input", () => {
      range.use(quantity.value === "residual" ? readings.residual : readings.measured);
      draw();
    });
    element("clear").addEventListener("click", () => {
      picked.clear();
      draw();
    });
    element("save").addEventListener("click", () => {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([["a,b,m,n", ...picked, ""].join("\n")], { type: "text/csv" }));
      link.download = "exclude.csv";
      link.click();
    });
    range.use(readings.measured);
    draw();
    for (const plot of ["readings-plot", "electrodes-plot"].map(element)) {
      plot.on("plotly_click", toggle);
      plot.on("plotly_selected", toggle);
    }
  }

  if (data.model) showModel(data.model);
  if (data.readings) {  // they can take a second, so they wait until they come into view
    element("readings-part").hidden = false;
    new IntersectionObserver((entries, observer) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      showReadings(data.readings);
    }).observe(element("readings-part"));
  }
})();
