// @ts-check
// Findings, grouped across runs.

const ownerWords = new Map([["site", "Site"], ["agent", "Agent"], ["limit", "Limit"], ["infrastructure", "Infrastructure"]]);

/** @param {string} owner */
function ownerTag(owner) {
  return h("span", { class: `tag owner-${owner}`, title: "Whose problem this is" }, ownerWords.get(owner) ?? owner);
}

/** @param {Group} group */
function exampleAddress(group) {
  return runAddress(group.cases[0].runId, group.cases[0].step);
}

/** @param {string[]} names */
function shortList(names) {
  const shown = 4;
  return names.slice(0, shown).join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
}

/**
 * A finding with its picture. The example's trace is loaded for that, and for
 * what else went wrong at the same step.
 * @param {Group} group
 * @param {boolean} withRuns
 */
function findingCard(group, withRuns) {
  const { example } = group;
  const picture = h("a", { class: "finding-picture", href: exampleAddress(group), tabindex: -1, "aria-hidden": "true" });
  const related = h("ul", "related");
  loadTrace(group.cases[0].runId).then((trace) => {
    const screen = new PageScreen(trace);
    const step = trace.steps[example.step];
    if (step?.aim) screen.show(step.aim, [step.actions?.[0].box], true);
    else screen.show(step ? step.picture : trace.finalPicture, [example.box], true);
    picture.append(screen.element);
    const sameStep = trace.findings?.filter((f) => f.step === example.step && f.step >= 0 && f.message !== example.message);
    setChildren(related, sameStep?.slice(0, 2).map((f) => h("li", "", f.message)));
  }, () => picture.remove());

  const where = dotted(example.step >= 0 && `Step ${example.step + 1}`, `Met by ${shortList(group.agents)}`);
  return h("article", "card finding",
    h("div", "finding-text",
      h("p", "finding-extent", ownerTag(group.owner), `In ${group.extent}`),
      h("h3", "", group.headline),
      group.detail && h("p", "muted", group.detail),
      related,
      h("p", "advice", h("strong", "", "What to do. "), group.advice),
      h("p", "finding-actions", h("a", { class: "button primary", href: exampleAddress(group) }, icon("play"), "Watch it happen"), h("span", "muted", where)),
      withRuns && fold(`${plural(group.cases.length, "run")} met this`, () => caseList(group))),
    picture);
}

/** @param {Group} group */
function caseList(group) {
  const list = h("ul", "cases");
  return [list, paged(list, group.cases, 30, ({ runId, step }) => {
    const run = runsById.get(runId);
    const verdict = run?.trial.verdict ?? "unmeasured";
    return run && h("li", "", h("a", { href: runAddress(runId, step) },
      h("span", { class: verdict, role: "img", "aria-label": verdict }, icon(verdict)),
      dotted(run.task.id, run.cell.agent, `run ${run.cell.trials.indexOf(run.trial) + 1}`, step >= 0 && `step ${step + 1}`)));
  })];
}

function noFindings() {
  const { fail, unmeasured } = report.totals.runs;
  if (fail + unmeasured > 0) return emptyState("Some runs did not pass, but their traces are not in this folder, so there is nothing to diagnose.");
  return emptyState(badge("pass", "Nothing to fix"), " No run failed, and the site got in no agent's way.");
}

/** The top finding in full, and the next few in brief. */
function findingsSummary() {
  const [first, ...rest] = report.groups;
  if (!first) return section("What to fix", "", noFindings());
  const brief = rest.slice(0, 3).map((group) =>
    h("li", "", h("a", { href: exampleAddress(group) }, ownerTag(group.owner), h("span", { class: "clip", title: group.headline }, group.headline), h("span", "muted", group.extent))));
  return section("What to fix", rest.length > 0 && h("a", { href: address("findings") }, `All ${plural(report.groups.length, "finding")}`),
    findingCard(first, false), rest.length > 0 && h("ul", "card finding-list", brief));
}

function findingsView() {
  const list = h("div", "stack");
  return [
    h("header", "view-head", h("h1", "", "Findings"),
      h("p", "muted", "Computed from the traces, with no model. Causes come before symptoms, however many runs show the symptom.")),
    report.groups.length ? [list, paged(list, report.groups, 10, (group) => findingCard(group, true))] : noFindings(),
  ];
}
