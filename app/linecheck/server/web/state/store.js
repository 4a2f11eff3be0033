// The page's one state. Views read it and never change it; the other files of this folder do, through `update`.

export let state = {
  /** A work for each table opened in this tab: see work.js. */
  works: [],
  /** The work on screen and which view of it. Both follow the address, so that Back and Reload keep their meaning. */
  workId: null,
  view: null,
  /** What the service has said, under the question that it was asked: see answers.js. */
  answers: {},
  /** What is in the box for pasted rows. */
  pasted: "",
  apiKey: "",
  /** Set while the service is waiting for a key: see http.js. */
  keyPrompt: null,
  /** "light" or "dark", or null to follow the system. */
  theme: null,
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function update(changes) {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

export const addressOf = (work, view) => `#/${work.id}/${view}`;

export function goTo(work, view) {
  if (location.hash !== addressOf(work, view)) history.pushState(null, "", addressOf(work, view));
  readAddress();
}

export function followAddress() {
  addEventListener("hashchange", readAddress);
  readAddress();
}

function readAddress() {
  const [, workId = null, view = null] = location.hash.split("/");
  update({ workId, view });
}

export const chooseTheme = (theme) => update({ theme });

export const changePasted = (pasted) => update({ pasted });

export const openWorks = () => state.works.filter((work) => !work.isDiscarded);
