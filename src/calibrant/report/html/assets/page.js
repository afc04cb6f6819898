// Draws the figures. Every number arrives ready to show: nothing is computed here.

const main = document.querySelector("main");
const NARROW = 640;
const NARROW_PANEL = 175;
const PANEL_AXIS = 50;

// `ast` interprets Vega's expressions, since the page's security policy forbids eval.
const EMBED = { mode: "vega-lite", renderer: "svg", actions: false, ast: true };

function fitted(original) {
  const spec = structuredClone(original);
  const room = main.clientWidth;
  const labels = spec.params?.find((param) => param.name === "labelLength");
  if (labels && room < NARROW) {
    labels.value = spec.facet ? 42 : 24;
    spec.config.legend.columns = 1;
  }
  if (spec.facet) {
    if (room < NARROW) {
      spec.spec.height *= NARROW_PANEL / spec.spec.width;
      spec.spec.width = NARROW_PANEL;
    }
    const fit = Math.floor((room - PANEL_AXIS + spec.spacing) / (spec.spec.width + spec.spacing));
    spec.columns = Math.max(2, Math.min(spec.columns, fit));
  } else {
    spec.width = Math.max(spec.usermeta?.minWidth ?? 0, Math.min(spec.width, room));
  }
  return spec;
}

// Returns a function that draws a spec in the figure, in place of the last one.
function painter(figure) {
  const plot = figure.querySelector(".plot");
  let last = Promise.resolve();
  return (spec) => {
    plot.classList.toggle("scrolls", spec.usermeta?.minWidth > main.clientWidth);
    last = last.then((drawn) => {
      drawn?.finalize();
      return vegaEmbed(plot, fitted(spec), EMBED);
    });
    return last;
  };
}

function still(figure, spec) {
  const paint = painter(figure);
  return () => paint(spec);
}

function explorer(figure, choices) {
  const paint = painter(figure);
  const menu = figure.querySelector("select");
  const slider = figure.querySelector("input");
  const readouts = figure.querySelectorAll(".readout dd");
  const chosen = () => choices[menu.selectedIndex];
  let view;

  function move() {
    const stop = chosen().stops[slider.valueAsNumber];
    stop.forEach(([value, detail], at) => {
      readouts[at].querySelector("span").textContent = value;
      readouts[at].querySelector("small").textContent = detail;
    });
    slider.setAttribute("aria-valuetext", stop[0][0]);
    return view?.signal("stop", slider.valueAsNumber).runAsync();
  }

  function rewind() {
    slider.max = chosen().stops.length - 1;
    slider.value = chosen().start;
    slider.disabled = chosen().stops.length === 1;
    move();
  }

  async function draw() {
    ({ view } = await paint(chosen().spec));
    await move();
  }

  slider.addEventListener("input", move);
  menu.addEventListener("change", () => {
    rewind();
    draw();
  });
  rewind();
  return draw;
}

const drawings = [...document.querySelectorAll("figure")].map((figure) => {
  const data = JSON.parse(figure.querySelector("script").textContent);
  return (figure.matches(".explorer") ? explorer : still)(figure, data);
});

let drawnWidth;
async function drawAll() {
  if (drawnWidth === main.clientWidth) return;
  drawnWidth = main.clientWidth;
  for (const draw of drawings) {
    await draw().catch(console.error);
    await new Promise((resolve) => setTimeout(resolve)); // let the reader scroll meanwhile
  }
  main.dataset.drawn = "";
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(drawAll, 200);
});

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of folded) fold.open = false;
});

drawAll();
