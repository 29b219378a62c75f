// The system's light or dark colours, unless the user has chosen the other.
const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = system === "dark" ? "light" : "dark";
  root.dataset.theme = root.dataset.theme === other ? "" : other;
  localStorage.setItem("theme", root.dataset.theme);
}
