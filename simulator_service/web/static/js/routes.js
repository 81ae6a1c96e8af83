// Which view each address shows. A view takes `{ id, query, signal }` and gives an element.

import { callList } from "./calls/list.js";
import { callRecord } from "./calls/record.js";
import { trends } from "./calls/trends.js";
import { catalog } from "./practice/catalog.js";
import { practiceView } from "./practice/view.js";
import { assessments } from "./runs/assessments.js";
import { runList } from "./runs/list.js";
import { newAssessment, newRun } from "./runs/new.js";
import { runView } from "./runs/view.js";
import { scenarioEditor } from "./scenarios/editor.js";
import { scenarioList } from "./scenarios/list.js";

/** `/runs` shows `list`, `/runs?new=1` shows `create`, and `/runs/7` shows `item`. */
export const AREAS = {
  practice: { scope: "practice", list: catalog, item: practiceView },
  assessments: { scope: "runs:read", list: assessments, create: newAssessment, item: runView },
  runs: { scope: "runs:read", list: runList, create: newRun, item: runView },
  scenarios: {
    scope: "runs:read",
    list: scenarioList,
    create: scenarioEditor,
    item: scenarioEditor,
  },
  calls: { scope: "calls:read", list: callList, item: callRecord },
  trends: { scope: "calls:read", list: trends },
};
