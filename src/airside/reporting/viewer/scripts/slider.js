// The time slider of a case, and its playback.

class Slider {
  // `onMove` draws a moment, given in seconds.
  constructor({ times, opens_at, notes, step_s }, onMove) {
    Object.assign(this, { times: times.seconds, notes, stepMs: 1000 * step_s, onMove, playing: null });
    const distances = this.times.map((time) => Math.abs(time - (opens_at?.seconds ?? this.times[0])));
    const nearest = distances.indexOf(distances.reduce((a, b) => Math.min(a, b)));
    this.input = element("input", { type: "range", max: this.times.length - 1, value: nearest, ariaLabel: "Time" });
    this.button = element("button", { type: "button", className: "play" }, "Play");
    this.clock = element("time");
    this.note = element("span", { className: "note" });
    this.root = element("div", { className: "slider" }, this.button, this.input, this.clock, this.note);
    this.input.addEventListener("input", () => {
      this.pause();
      this.moveTo(this.step);
    });
    this.button.addEventListener("click", () => (this.playing ? this.pause() : this.play()));
  }

  get step() {
    return this.input.valueAsNumber;
  }

  get isAtEnd() {
    return this.step === this.times.length - 1;
  }

  moveTo(step) {
    this.input.value = step;
    this.clock.textContent = this.input.ariaValueText = `${timeText(this.times[step])} UTC`;
    this.note.textContent = this.notes[step] ?? "";
    return this.onMove(this.times[step]);
  }

  // Each step waits for its drawing, so a slow machine plays slower and still answers to Pause.
  async play() {
    const thisPlay = (this.playing = Symbol());
    this.button.textContent = "Pause";
    let step = this.isAtEnd ? 0 : this.step + 1;
    while (this.playing === thisPlay) {
      await Promise.all([new Promise((done) => setTimeout(done, this.stepMs)), this.moveTo(step++)]);
      if (this.playing === thisPlay && this.isAtEnd) this.pause();
    }
  }

  pause() {
    this.playing = null;
    this.button.textContent = "Play";
  }
}
