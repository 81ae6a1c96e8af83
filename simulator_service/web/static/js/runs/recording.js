// A voice run's recording, tied to its transcript.

import { getFile, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { button, facts } from "../ui/controls.js";
import { load } from "../ui/notices.js";

const seconds = (value) => `${value.toFixed(1)} s`;

/** Loads the player into `place`. Gives what to add to each line of the transcript. */
export function recording(run, place, lines, signal) {
  const audio = h("audio", { controls: true, "aria-label": "Recording" });
  audio.addEventListener("timeupdate", () => {
    const isHeard = (entry) =>
      entry.startSeconds <= audio.currentTime && audio.currentTime < entry.endSeconds;
    lines.markPlaying(run.transcript.flatMap((entry, index) => (isHeard(entry) ? index + 1 : [])));
  });
  signal.addEventListener("abort", () => {
    audio.pause();
    URL.revokeObjectURL(audio.src);
  });
  load(place, async () => {
    audio.src = URL.createObjectURL(await getFile(path`runs/${run.id}/audio`, { signal }));
    return [audio, h("p.hint", "The customer is on the left channel, and the agent on the right.")];
  });

  function playFrom(time) {
    if (!audio.src) return;
    audio.currentTime = time;
    // Refused only when a pause or another jump has overtaken it.
    audio.play().catch(() => {});
  }

  return ({ startSeconds }, number) => [
    timing(run.voiceTurns.find(({ entry }) => entry === number)),
    startSeconds !== undefined &&
      button("Play", () => playFrom(startSeconds), {
        look: "quiet small",
        symbol: "play",
        name: `Play line ${number}`,
      }),
  ];
}

const delay = (value) =>
  value < 0 ? `Cut in ${seconds(-value)} early` : `Answered in ${seconds(value)}`;

const timing = (turn) =>
  turn &&
  facts(
    turn.responseDelaySeconds !== undefined && delay(turn.responseDelaySeconds),
    turn.overlapSeconds > 0 && `${seconds(turn.overlapSeconds)} overlap`,
    turn.yielded !== undefined && (turn.yielded ? "Yielded" : "Did not yield"),
  );
