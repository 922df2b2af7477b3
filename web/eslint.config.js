import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({ ignores: ["generated"] }, js.configs.recommended, ...typescript.configs.strict, {
  files: ["test/**/*.js"],
  languageOptions: { globals: { console: "readonly", document: "readonly", process: "readonly", URL: "readonly", setTimeout: "readonly", window: "readonly" } },
});
