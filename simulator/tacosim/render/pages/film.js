// Steps through the scenes of film.html.
for (const film of document.querySelectorAll(".film")) {
  const scenes = JSON.parse(film.dataset.scenes);
  const looks = film.querySelectorAll("template");
  const slider = film.querySelector("input");
  // On the server's screen, a reload keeps the step, and another seat's film opens at the same turn.
  const viewer = document.querySelector(".viewer");
  const wanted = new URLSearchParams(location.hash.slice(1));
  const atTurn = scenes.findIndex((scene) => scene.turn >= Number(wanted.get("turn")));
  slider.value = wanted.get("step") ?? atTurn;

  const line = (text) => Object.assign(document.createElement("li"), { textContent: text });
  const show = () => {
    const scene = scenes[slider.valueAsNumber];
    film.querySelector(".board").replaceChildren(...scene.looks.map((look) => looks[look].content.cloneNode(true)));
    film.querySelector(".news").replaceChildren(...scene.news.map(line));
    film.querySelector("output").textContent = `${slider.valueAsNumber + 1} of ${scenes.length}`;
    if (viewer) {
      viewer.action = `#turn=${scene.turn}`;
      history.replaceState(null, "", `#step=${slider.value}`);
    }
  };
  const step = (by) => {
    slider.valueAsNumber += by;
    show();
  };

  slider.addEventListener("input", show);
  for (const button of film.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => step(Number(button.dataset.step)));
  }
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.target.matches("input, select")) step(by);
  });
  show();
}
