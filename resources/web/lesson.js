// The script of an exported lesson. It shows frames that were drawn, and compares guesses with answers that were
// computed, when the page was written.
// @ts-check
"use strict";

/**
 * @typedef {object} Key What widgets/lessons/web_page.cpp writes for a question.
 * @property {string} answer
 * @property {boolean} isTyped
 * @property {[number, number]} [range] The numbers that round to the answer.
 * @property {number[]} roundings The answer with fewer digits.
 * @property {{guess: string, remark: string}[]} slips
 *
 * @typedef {object} Frames
 * @property {string[]} shapes The distinct lines of all the SVG.
 * @property {[number, number][][][]} pictures For each picture and frame: its lines, as runs of [first, count].
 * @property {string[]} labels
 *
 * @typedef {{guesses: Set<string>, isRight: boolean}} Attempt
 */

const FRAME_MS = 500;
const LONGEST_PLAY_MS = 16000;

/**
 * Finds an element that the page is known to have.
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
function part(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${selector}.`);
}

/**
 * Parses a list of numbers. Null if anything but brackets, commas and spaces stands between them.
 * @param {string} text
 */
function numbersIn(text) {
  const number = /-?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)/gi;
  if (/[^()[\], +@]/.test(text.replace(number, ""))) return null;
  return (text.match(number) ?? []).map((word) => Number(word.replace(/inf.*/i, "Infinity")));
}

/**
 * The rules are those of engine/lessons/question.cpp.
 * @param {string} guess
 * @param {string} answer
 * @param {boolean} isTyped
 */
function isSameAnswer(guess, answer, isTyped) {
  if (guess === answer || !isTyped) return guess === answer;
  if (/^-?\d+$/.test(answer) && guess === BigInt(answer).toLocaleString("en-US")) return true;
  const wanted = numbersIn(answer);
  return wanted !== null && numbersIn(guess)?.join() === wanted.join();
}

/**
 * @param {Key} key
 * @param {string} guess
 */
function accepts({ answer, isTyped, range, roundings }, guess) {
  const numbers = numbersIn(guess) ?? [];
  const isNear = range !== undefined && numbers[0] >= range[0] && numbers[0] <= range[1];
  return (numbers.length === 1 && (isNear || roundings.includes(numbers[0]))) || isSameAnswer(guess, answer, isTyped);
}

/**
 * @param {HTMLFormElement} form
 * @param {() => void} onChange
 */
function ask(form, onChange) {
  /** @type {Key} */
  const key = JSON.parse(form.dataset.key ?? "");
  /** @type {Attempt} */
  const attempt = { guesses: new Set(), isRight: false };
  const verdict = part(form, ".verdict", HTMLElement);
  const controls = part(form, "fieldset", HTMLFieldSetElement);
  const solution = part(form.closest("section") ?? form, ".solution", HTMLDetailsElement);

  /** @type {(text: string, kind: string) => void} */
  const say = (text, kind) => {
    verdict.textContent = text;
    verdict.dataset.kind = kind;
  };
  /** @type {(guess: string, isChoice: boolean) => void} */
  const judge = (guess, isChoice) => {
    attempt.guesses.add(guess);
    attempt.isRight = accepts(key, guess);
    for (const button of form.querySelectorAll("button")) {
      if (button.value === guess) button.dataset.kind = attempt.isRight ? "right" : "wrong";
    }
    if (attempt.isRight) {
      solution.open = controls.disabled = true;
      say("✓ Right.", "right");
    } else {
      const slip = key.slips.find((each) => isSameAnswer(guess, each.guess, key.isTyped));
      say(`✗ ${isChoice ? "No" : `Not ${guess}`}. ${slip?.remark ?? ""} Try again.`, "wrong");
    }
    onChange();
  };

  for (const button of form.querySelectorAll("button")) {
    if (button.type === "button") button.onclick = () => judge(button.value, button.className === "choice");
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    const guess = part(form, "input", HTMLInputElement).value.replaceAll("−", "-").trim();
    if (guess !== "" && numbersIn(guess) !== null) judge(guess, false);
    else say("Type a number, or several with commas between them.", "typo");
  };
  // An answer that has been seen can no longer be scored.
  solution.ontoggle = () => {
    if (!solution.open || controls.disabled) return;
    controls.disabled = true;
    say("", "");
  };
  form.onreset = () => {
    attempt.guesses.clear();
    attempt.isRight = solution.open = controls.disabled = false;
    for (const hint of form.querySelectorAll("details")) hint.open = false;
    for (const button of form.querySelectorAll("button")) delete button.dataset.kind;
    say("", "");
    onChange();
  };
  return attempt;
}

/** @param {HTMLElement} score */
function practise(score) {
  const forms = [...document.forms];
  const showScore = () => {
    const right = attempts.filter((attempt) => attempt.isRight);
    const atOnce = right.filter((attempt) => attempt.guesses.size === 1);
    part(score, "output", HTMLOutputElement).value =
      `${right.length} of ${attempts.length} right, ${atOnce.length} at the first try.`;
  };
  const attempts = forms.map((form) => ask(form, showScore));
  part(score, "button", HTMLButtonElement).onclick = () => {
    for (const form of forms) form.reset();
    forms[0].closest("section")?.scrollIntoView();
  };
  showScore();
}

/**
 * @param {string} packed JSON, deflated and in base 64.
 * @returns {Promise<Frames>}
 */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {HTMLElement} figure */
function animate(figure) {
  const slider = part(figure, "input", HTMLInputElement);
  const play = part(figure, "button", HTMLButtonElement);
  /** @type {Promise<Frames> | undefined} */
  let frames;
  let timer = 0;

  const show = async () => {
    const { shapes, pictures, labels } = await (frames ??= unpack(figure.dataset.frames ?? ""));
    const frame = slider.valueAsNumber;
    figure.querySelectorAll(".picture").forEach((picture, index) => {
      picture.innerHTML = pictures[index][frame].flatMap(([first, count]) => shapes.slice(first, first + count)).join(
        "",
      );
    });
    slider.ariaValueText = part(figure, "output", HTMLOutputElement).value = labels[frame];
  };
  const pause = () => {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
  };
  const advance = () => {
    slider.value === slider.max ? slider.value = "0" : slider.stepUp();
    if (slider.value === slider.max) pause();
    show();
  };
  slider.oninput = () => {
    pause();
    show();
  };
  play.onclick = () => {
    if (timer !== 0) return pause();
    timer = setInterval(advance, Math.min(FRAME_MS, LONGEST_PLAY_MS / Number(slider.max)));
    play.textContent = "Pause";
    advance();
  };
}

document.body.classList.add("scripted");
for (const figure of document.querySelectorAll("figure")) {
  if (figure.dataset.frames !== undefined) animate(figure);
}
const score = document.getElementById("score");
if (score !== null) practise(score);
