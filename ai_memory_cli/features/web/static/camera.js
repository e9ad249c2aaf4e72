// Zooming and dragging. A point of the map is on the canvas at `x * scale + camera.x`.

const MAX_SCALE = 60;
const MARGIN = 36; // pixels

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  fitted = 1; // the scale that shows everything
  dragged = false; // since the pointer last went down, so that letting go is no click

  constructor(canvas, moved) {
    this.canvas = canvas;
    this.moved = moved;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY); // Ctrl is a pinch
    }, { passive: false });
    let grip = null;
    canvas.addEventListener("pointerdown", (event) => {
      grip = { x: event.clientX - this.x, y: event.clientY - this.y };
      this.dragged = false;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("lostpointercapture", () => (grip = null));
    canvas.addEventListener("pointermove", (event) => {
      if (!grip) return;
      const to = { x: event.clientX - grip.x, y: event.clientY - grip.y };
      this.dragged ||= Math.hypot(to.x - this.x, to.y - this.y) > 4;
      if (!this.dragged) return;
      Object.assign(this, to);
      moved();
    });
  }

  fit({ left, right, top, bottom }) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top));
    this.scale = this.fitted = Math.max(0.1, Math.min(scale, MAX_SCALE / 2));
    this.x = (width - (left + right) * this.scale) / 2;
    this.y = (height - (top + bottom) * this.scale) / 2;
    this.moved();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const scale = Math.max(this.fitted / 2, Math.min(this.scale * factor, MAX_SCALE * 2));
    this.x = x - ((x - this.x) * scale) / this.scale;
    this.y = y - ((y - this.y) * scale) / this.scale;
    this.scale = scale;
    this.moved();
  }

  /** Where a point of the map is on the canvas. */
  onCanvas({ x, y }) {
    return { x: x * this.scale + this.x, y: y * this.scale + this.y };
  }
}
