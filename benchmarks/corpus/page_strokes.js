// Runs before a page's own scripts, and notes the outlines of what it draws on a canvas.
// A stroke is described as "METHOD WIDTHxHEIGHT IMAGE_FILE NUMBERS COLOUR < FUNCTION:LINE".
window.watchStrokes = patterns => {
  const context = CanvasRenderingContext2D.prototype;
  const hulls = new Map(), paths = new WeakMap();
  let shown = [], fresh = [], wiped = false, canvas, copied;

  // Engines then fall back on the context that is watched.
  const {getContext} = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind == "2d" ? getContext.call(this, kind, ...rest) : null;
  };

  const corners = (x, y, w, h) => [[x, y], [x + w, y], [x, y + h], [x + w, y + h]];
  const moved = (points, {a, b, c, d, e, f}) =>
    points.map(([x, y]) => [a * x + c * y + e, b * x + d * y + f]);
  const edges = points => [0, 1].flatMap(axis => {
    const values = points.map(point => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });

  // The ends of each row's opaque pixels, in shares of this part of the image.
  const hull = (image, x, y, w, h) => {
    const key = image.src && [image.src, x, y, w, h].join();
    if (hulls.has(key)) return hulls.get(key);
    [w, h] = [Math.round(w), Math.round(h)];
    if (!w || !h) return [];
    const scratch = new OffscreenCanvas(w, h).getContext("2d");
    scratch.drawImage(image, x, y, w, h, 0, 0, w, h);
    const {data} = scratch.getImageData(0, 0, w, h), points = [];
    for (let row = 0; row < h; row++) {
      const opaque = [...Array(w).keys()].filter(i => data[4 * (row * w + i) + 3] >= 128);
      if (!opaque.length) continue;
      points.push(...corners(opaque[0] / w, row / h, (opaque.at(-1) + 1 - opaque[0]) / w, 1 / h));
    }
    if (key && points.length) hulls.set(key, points);
    return points;
  };

  const ellipse = (x, y, across, down, turn, from, to) =>
    Array.from({length: 65}, (_, i) => from + ((to - from) * i) / 64).map(angle => {
      const [u, v] = [across * Math.cos(angle), down * Math.sin(angle)];
      return [x + u * Math.cos(turn) - v * Math.sin(turn), y + u * Math.sin(turn) + v * Math.cos(turn)];
    });
  const segments = {
    moveTo: (x, y) => [[x, y]],
    lineTo: (x, y) => [[x, y]],
    rect: corners,
    roundRect: corners,
    arc: (x, y, radius, from, to) => ellipse(x, y, radius, radius, 0, from, to),
    ellipse,
  };
  const widened = (points, pen) => {
    const half = (pen.lineWidth / 2) * Math.hypot(pen.getTransform().a, pen.getTransform().b);
    return points.flatMap(([x, y]) => corners(x - half, y - half, 2 * half, 2 * half));
  };
  // Each gives points of the canvas that span what was drawn.
  const outlines = {
    fill: pen => paths.get(pen) ?? [],
    stroke: pen => widened(paths.get(pen) ?? [], pen),
    fillRect: (pen, ...box) => moved(corners(...box), pen.getTransform()),
    strokeRect: (pen, ...box) => widened(outlines.fillRect(pen, ...box), pen),
    drawImage(pen, image, ...numbers) {
      const part = numbers.length == 8 ? numbers.splice(0, 4) : [0, 0, image.width, image.height];
      const [x, y, w = image.width, h = image.height] = numbers;
      return moved(hull(image, ...part), pen.getTransform().translate(x, y).scale(w, h));
    },
  };

  const before = (method, watcher) => {
    const original = context[method];
    context[method] = function (...values) {
      watcher(this, values, context[method]);
      return original.apply(this, values);
    };
  };
  before("beginPath", pen => paths.set(pen, []));
  for (const [method, points] of Object.entries(segments)) {
    before(method, (pen, values) => paths.get(pen)?.push(...moved(points(...values), pen.getTransform())));
  }
  for (const method of ["clearRect", "fillRect"]) {
    before(method, (pen, [, , w, h]) => {
      wiped ||= pen.canvas == canvas && 2 * w * h >= canvas.width * canvas.height;
    });
  }
  // An engine may draw on a canvas of its own, and copy that to the page's a frame later.
  before("drawImage", (pen, [source]) => {
    if (source == canvas && pen.canvas.isConnected) copied = fresh.length || wiped ? fresh : shown;
  });
  for (const [method, outline] of Object.entries(outlines)) {
    before(method, (pen, values, hook) => {
      const trace = {};
      Error.captureStackTrace(trace, hook);
      const [, caller, line] = trace.stack.match(/at (\S*).*:(\d+):\d+/) ?? [];
      const words = values.map(value =>
        value?.src ? `${value.width}x${value.height} ${value.src.split("/").at(-1)}` : value);
      const colour = method.startsWith("stroke") ? pen.strokeStyle : pen.fillStyle;
      const description = `${[method, ...words, colour].join(" ")} < ${caller}:${line}`;
      for (const [role, pattern] of Object.entries(patterns)) {
        if (!pattern || !description.match(pattern) || pen.globalAlpha < 0.5) continue;
        const points = outline(pen, ...values);
        canvas = pen.canvas;
        if (points.length) fresh.push({role, points});
      }
    });
  }

  // A game that only adds to its last picture still shows what was in that.
  fakeClock.afterCallback = () => {
    if (fresh.length || wiped) shown = fresh;
    [fresh, wiped] = [[], false];
  };

  // Inside its border. The browser paints it on whole pixels.
  const inside = element => {
    const {left, top, width, height} = element.getBoundingClientRect();
    const [x, y] = [element.clientLeft, element.clientTop];
    return [left + x, left + width - x, top + y, top + height - y].map(Math.round);
  };
  const images = new Map();
  return {
    onCanvas() {
      const seen = canvas?.isConnected ? canvas : document.querySelector("canvas");
      if (!canvas || !seen) return {};
      const field = inside(seen), [left, right, top, bottom] = field;
      const toWindow = new DOMMatrix()
        .translate(left, top)
        .scale((right - left) / canvas.width, (bottom - top) / canvas.height);
      const boxes = wanted => (copied ?? shown)
        .filter(({role}) => role == wanted)
        .map(({points}) => edges(moved(points, toWindow)));
      return {field, bird: boxes("bird"), obstacles: boxes("obstacles")};
    },
    boxes: selector => [...document.querySelectorAll(selector)].map(element => {
      const {left, right, top, bottom} = element.getBoundingClientRect();
      return [left, right, top, bottom].map(Math.round);
    }),
    // The opaque part of an element's background, turned about its centre.
    async sprite(selector) {
      const element = document.querySelector(selector), style = getComputedStyle(element);
      const address = style.backgroundImage.slice(5, -2);
      if (!images.has(address)) images.set(address, Object.assign(new Image(), {src: address}));
      const image = images.get(address);
      await image.decode();
      const [w, h] = [element.offsetWidth, element.offsetHeight];
      const [x, y] = style.backgroundPosition.split(" ").map(length => -parseFloat(length));
      const {left, width, top, height} = element.getBoundingClientRect();
      const {a, b, c, d} = new DOMMatrix(style.transform);
      const place = new DOMMatrix([a, b, c, d, left + width / 2, top + height / 2]);
      const part = hull(image, x % image.width, y % image.height, w, h);
      return [edges(moved(part, place.scale(w, h).translate(-0.5, -0.5)))];
    },
  };
};
