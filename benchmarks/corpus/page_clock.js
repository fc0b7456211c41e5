// Runs before a page's own scripts, and gives it a time that passes only in `fakeClock.advance`.
window.fakeClock = (() => {
  const EPOCH_MS = Date.UTC(2025, 0, 1, 12), ALERT_MS = 1000;
  const timers = new Map();
  let now = 0, count = 0, painters = new Map();
  const clock = {afterCallback() {}, leaving: false, alerted: false};

  const schedule = repeats => (callback, ms, ...rest) => {
    const period = Math.max(1, Math.trunc(ms) || 0);
    timers.set(++count, {run: () => callback(...rest), due: now + period, period, repeats});
    return count;
  };
  window.setTimeout = schedule(false);
  window.setInterval = schedule(true);
  window.clearTimeout = window.clearInterval = number => timers.delete(number);
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = callback => {
    painters.set(++count, callback);
    return count;
  };
  window.cancelAnimationFrame = number => painters.delete(number);
  performance.now = () => now;
  window.Date = class extends Date {
    constructor(...parts) { super(...(parts.length ? parts : [Date.now()])); }
    static now() { return EPOCH_MS + Math.floor(now); }
  };
  // Some games wait for a sound to end.
  HTMLMediaElement.prototype.play = async function () {
    setTimeout(() => this.dispatchEvent(new Event("ended")), 1000 * (this.duration || 1));
  };
  // The seed outlasts a reload, so that each life has a course of its own.
  let seed = (sessionStorage.seed = Number(sessionStorage.seed ?? 0) + 1) * 48271;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

  // Neither may happen before the last picture has been taken.
  window.alert = () => { clock.alerted = true; };
  const hold = event => {
    if (event.navigationType != "reload") return;
    event.preventDefault();
    clock.leaving = true;
  };
  navigation.addEventListener("navigate", hold);

  const call = callback => {
    try { callback(now); } catch (error) { reportError(error); }
    clock.afterCallback();
  };
  clock.advance = ms => {
    // Animations go on behind an alert.
    const end = now + ms, animatedMs = ms + (clock.alerted ? ALERT_MS : 0);
    clock.alerted = false;
    clock.afterCallback();
    // The browser's own timeline is stopped.
    for (const animation of document.getAnimations()) {
      if (animation.playState == "running") animation.currentTime += animatedMs;
    }
    for (;;) {
      const [number, timer] = [...timers].sort((a, b) => a[1].due - b[1].due)[0] ?? [];
      if (!timer || timer.due > end || clock.alerted) break;
      now = timer.due;
      timer.due += timer.period;
      if (!timer.repeats) timers.delete(number);
      call(timer.run);
    }
    now = end;
    for (const [number, callback] of [...painters]) {
      if (painters.delete(number)) call(callback);
    }
  };

  // Colours the window's first pixel anew, so that this frame can be known on the display.
  const corner = document.createElement("frame-stamp");
  corner.style.cssText = "position: fixed; inset: 0; width: 1px; height: 1px; z-index: 2147483647";
  let stamps = 0;
  clock.stamp = () => {
    const colour = [++stamps % 256, sessionStorage.seed % 256, 77];
    corner.style.background = `rgb(${colour})`;
    if (!corner.isConnected) document.documentElement.append(corner);
    return colour;
  };
  return clock;
})();
