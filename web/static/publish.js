"use strict";

// Keeps a source's page current while it syncs, without touching its forms.

async function follow() {
  for (let wait = 500; document.querySelector("#live[data-busy]"); wait = Math.min(wait * 1.3, 10000)) {
    await new Promise((resolve) => { setTimeout(resolve, wait); });
    const html = await fetch(location).then((reply) => reply.text(), () => "");
    const page = new DOMParser().parseFromString(html, "text/html");
    const live = page.getElementById("live");
    if (!live) continue;
    if (page.getElementById("settings") && !document.getElementById("settings")) { // a claim was granted
      location.reload();
      return;
    }
    document.getElementById("live").replaceWith(live);
    live.querySelectorAll(".code").forEach(addCopyButton);
  }
}

follow();
