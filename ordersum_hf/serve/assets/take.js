// Copies the result, or saves it. The files are made in the browser, so the server keeps none.
(files, kind) => {
  if (kind === "text") {
    // Unlike `navigator.clipboard`, this also works on a page that is served over plain HTTP.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", files.text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    const button = document.getElementById("take-text");
    button.dataset.outcome = document.execCommand("copy") ? "done" : "failed";
    setTimeout(() => delete button.dataset.outcome, 2000);
  } else {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([files[kind]]));
    link.download = `summary.${kind}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }
  return [];
}
