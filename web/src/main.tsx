import { render } from "preact";
import { keepToken } from "./api";
import { App } from "./app";
import { ReportPage, type Report } from "./pages/run";
import "./style.css";

const TOKEN_OPENING = "#token=";

function takeTokenFromTheAddress(): void {
  if (!location.hash.startsWith(TOKEN_OPENING)) return;
  keepToken(location.hash.slice(TOKEN_OPENING.length));
  history.replaceState(null, "", "#/");
  dispatchEvent(new Event("signed-in"));
}

const root = document.body.appendChild(document.createElement("div"));
const report = JSON.parse(document.getElementById("report")?.textContent ?? "null") as Report | null;
if (report) {
  document.title = `${report.run.job} · pacer`;
  render(<ReportPage {...report} />, root);
} else {
  takeTokenFromTheAddress();
  addEventListener("hashchange", takeTokenFromTheAddress);
  render(<App />, root);
}
