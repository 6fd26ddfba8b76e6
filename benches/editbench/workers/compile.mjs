// Reads a JSON list of CommonJS texts, and prints which of them compile. None is run.
import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";

function compiles(text) {
  try {
    compileFunction(text);
    return true;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(compiles)));
