// Usage: node schemas.cjs FOLDER REQUESTS. Prints each request's operation, and its fault if any.
const fs = require("node:fs");
const path = require("node:path");

const [folder, file] = process.argv.slice(2).map((it) => path.resolve(it));
const load = require("node:module").createRequire(path.join(folder, "index.js"));
const read = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const graphql = load("graphql");
const Ajv = load("ajv");

const api = read(folder, "api.github.com.json");
const introspection = read(folder, "node_modules/@octokit/graphql-schema/schema.json");
const schema = graphql.buildClientSchema(introspection.data ?? introspection);
const options = { strict: false, validateFormats: false };
const [exact, coercing] = [new Ajv(options), new Ajv({ ...options, coerceTypes: true })];
const follow = (it) => (it.$ref ? it.$ref.split("/").slice(1).reduce((at, key) => at[key], api) : it);

function misfit(ajv, shape, value) {
  const fits = ajv.compile(shape);
  return fits(value) ? undefined : ajv.errorsText(fits.errors);
}

// GitHub's schemas allow any extra key, so a misspelt one would pass.
function strayKey(shape, value) {
  const shapes = [shape, ...(shape.oneOf ?? []), ...(shape.anyOf ?? [])];
  if (Array.isArray(value)) {
    const items = shapes.find((it) => it.items)?.items ?? {};
    return value.map((it) => strayKey(items, it)).find(Boolean);
  }
  for (const [key, inner] of typeof value === "object" && value ? Object.entries(value) : []) {
    const own = shapes.map((it) => it.properties?.[key]).find(Boolean);
    const fault = own ? strayKey(own, inner) : `unknown key ${key}`;
    if (fault) return fault;
  }
}

function rest(request) {
  for (const [template, item] of Object.entries(api.paths)) {
    const operation = item[request.method.toLowerCase()];
    if (!operation || !template.startsWith("/repos/")) continue;
    const parameters = (operation.parameters ?? []).map(follow);
    const pattern = template.replace(/\{(\w+)\}/g, (_, name) => {
      const parameter = parameters.find((it) => it.name === name);
      if (parameter?.schema.type === "integer") return "\\d+";
      return parameter?.["x-multi-segment"] ? ".+" : "[^/]+";
    });
    const address = request.path.replace("/api/v3", "");
    // `commits/{ref}` would take every address below it.
    if (!new RegExp(`^${pattern}$`).test(address) || template.endsWith("/commits/{ref}")) continue;

    const faults = Object.entries(request.query).map(([name, value]) => {
      const parameter = parameters.find((it) => it.in === "query" && it.name === name);
      return parameter ? misfit(coercing, parameter.schema, value) : `unknown parameter ${name}`;
    });
    const body = operation.requestBody?.content["application/json"].schema;
    if (body) faults.push(misfit(exact, body, request.body), strayKey(body, request.body));
    else if (request.body !== null) faults.push("it takes no body");
    return { operation: operation.operationId, fault: faults.find(Boolean) };
  }
  return { fault: `no operation for ${request.method} ${request.path}` };
}

function graph({ query, variables }) {
  const document = graphql.parse(query);
  const [{ variableDefinitions, selectionSet }] = document.definitions;
  const { errors = [] } = graphql.getVariableValues(schema, variableDefinitions, variables);
  const fault = [...graphql.validate(schema, document), ...errors][0]?.message;
  return { operation: selectionSet.selections[0].name.value, fault };
}

const verdicts = read(file).map((it) => (it.path === "/api/graphql" ? graph(it.body) : rest(it)));
console.log(JSON.stringify(verdicts));
