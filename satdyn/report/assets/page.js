"use strict";
// A link to a folded question opens it, and printing opens them all.
(() => {
  const questions = [...document.querySelectorAll("details.question")];
  const open = (hash) => {
    const found = questions.find((question) => `#${encodeURIComponent(question.id)}` === hash);
    if (found) found.open = true;
  };
  open(location.hash);
  addEventListener("hashchange", () => open(location.hash));
  // A click on the link of the present hash changes no hash.
  addEventListener("click", (event) => open(event.target.closest("a")?.hash));

  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open], .table)")];
    folded = folded.filter((each) => !each.closest("#viewer"));
    for (const each of folded) each.open = true;
  });
  addEventListener("afterprint", () => {
    for (const each of folded) each.open = false;
  });
})();
