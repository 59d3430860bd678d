// Added to each page of the preview: reloads it when the site changes, and shows what is wrong.
"use strict";
{
  const shown = document.currentScript?.dataset.site;
  const diagnostic = document.createElement("pre");
  diagnostic.id = "isadoc-error";
  diagnostic.role = "alert";
  diagnostic.tabIndex = 0;
  diagnostic.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9; max-height: 60vh; margin: 0; padding: 1rem; overflow: auto;
    border: 0; border-top: 4px solid #ff8a7a; border-radius: 0; background: #15181e; color: #fff; white-space: pre`;
  let version = "0";
  let asking = new AbortController();

  // A hidden tab does not ask, since a browser has only six connections for a host.
  const listen = async () => {
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    while (!document.hidden && !signal.aborted) {
      try {
        /** @type {{site: string, error: string | null, version: string}} */
        const news = await (await fetch(`/.isadoc/news?${version}`, { signal })).json();
        if (news.site !== shown) return location.reload();
        version = news.version;
        diagnostic.textContent = news.error;
        if (news.error) document.body.append(diagnostic);
        else diagnostic.remove();
      } catch {
        // The server may be restarting.
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
    }
  };
  document.addEventListener("visibilitychange", listen);
  listen();
}
