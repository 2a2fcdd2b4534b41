// Panning and zooming for the explorer's state diagram.
/* exported Viewport, LEGIBLE_SCALE */
"use strict";

const LEGIBLE_SCALE = 0.8;

/** Pans and zooms a canvas inside a frame, by mouse, touch and keyboard. */
class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the reader has chosen the scale, which a step must then keep. */
  isZoomed = false;
  /** @type {Map<number, PointerEvent>} */
  pointers = new Map();

  /** @param {HTMLElement} frame @param {HTMLElement} canvas */
  constructor(frame, canvas) {
    this.frame = frame;
    this.canvas = canvas;
    frame.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      frame.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, event);
    });
    frame.addEventListener("pointermove", (event) => this.drag(event));
    frame.addEventListener("lostpointercapture", (event) => this.pointers.delete(event.pointerId));
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.x += right;
    this.y += down;
    this.canvas.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  /** @param {number} factor @param {{x: number, y: number}} [about] A point of the window. */
  zoom(factor, about) {
    const frame = this.frame.getBoundingClientRect();
    const x = about ? about.x - frame.x : frame.width / 2;
    const y = about ? about.y - frame.y : frame.height / 2;
    const before = this.scale;
    this.isZoomed = true;
    this.scale = Math.min(Math.max(before * factor, 0.02), 8);
    const growth = this.scale / before - 1;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Shows all of the canvas. @param {number} least The scale below which it is cropped instead. */
  fit(least = 0.02) {
    const { clientWidth, clientHeight } = this.frame, { offsetWidth, offsetHeight } = this.canvas;
    const whole = Math.min((clientWidth - 24) / offsetWidth, (clientHeight - 24) / offsetHeight);
    this.scale = Math.max(Math.min(whole, 1.5), least);
    // If the reader has asked for less than a step would choose, that is a zoom too.
    this.isZoomed = this.scale < LEGIBLE_SCALE;
    this.centre();
  }

  centre() {
    const { clientWidth, clientHeight } = this.frame, { offsetWidth, offsetHeight } = this.canvas;
    this.x = (clientWidth - offsetWidth * this.scale) / 2;
    this.y = (clientHeight - offsetHeight * this.scale) / 2;
    this.pan(0, 0);
  }

  /** Pans no more than it takes to show an element with some room. @param {Element} element */
  reveal(element) {
    const frame = this.frame.getBoundingClientRect(), box = element.getBoundingClientRect();
    /** @param {number} before @param {number} after The room on either side. */
    const shift = (before, after) => {
      if (Math.min(before, after) >= 8) return 0;
      const room = Math.min(100, (before + after) / 2);
      return before < after ? room - before : after - room;
    };
    this.pan(shift(box.left - frame.left, frame.right - box.right),
      shift(box.top - frame.top, frame.bottom - box.bottom));
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.pointers.values()].find((each) => each !== last);
    this.pointers.set(event.pointerId, event);
    if (!other) return this.pan(event.x - last.x, event.y - last.y);
    /** @param {PointerEvent} finger */
    const spread = (finger) => Math.hypot(finger.x - other.x, finger.y - other.y) || 1;
    this.zoom(spread(event) / spread(last), other);
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    // Where the page scrolls, a diagram that passes under the pointer must not trap the wheel.
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;
    if (pageScrolls && !event.ctrlKey && document.activeElement !== this.frame) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / 400), event);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    switch (event.key) {
      case "ArrowLeft": this.pan(48, 0); break;
      case "ArrowRight": this.pan(-48, 0); break;
      case "ArrowUp": this.pan(0, 48); break;
      case "ArrowDown": this.pan(0, -48); break;
      case "+": case "=": this.zoom(1.25); break;
      case "-": this.zoom(0.8); break;
      case "0": this.fit(); break;
      default: return;
    }
    event.preventDefault();
  }
}
