import { readFileSync } from "node:fs";
import Ajv from "ajv";

/** The page's types take every documented field for granted, so each must be there. */
function withAllRequired(_, value) {
  return value?.type?.includes?.("object") && value.properties ? { required: Object.keys(value.properties), ...value } : value;
}

const api = JSON.parse(readFileSync(new URL("../../src/server/openapi.json", import.meta.url)), withAllRequired);
const ajv = new Ajv({ strict: false });
const checks = new Map();

/** How a reply differs from the OpenAPI file; empty if it does not. */
export function faultOf(method, path, status, body) {
  const route = Object.keys(api.paths).find((pattern) => new RegExp(`^${pattern.replace(/\{\w+\}/, "[^/]+")}$`).test(path));
  const schema = api.paths[route]?.[method.toLowerCase()]?.responses[status]?.content["application/json"].schema;
  if (!schema) return `${method} ${path} is not documented`;
  if (!checks.has(schema)) checks.set(schema, ajv.compile({ ...schema, components: api.components }));
  const check = checks.get(schema);
  return check(body) ? "" : `${path}: ${ajv.errorsText(check.errors)}`;
}
