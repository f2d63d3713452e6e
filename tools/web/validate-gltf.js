// Runs the Khronos validator on GLB files, and prints one line of JSON for each: its errors.
import { readFileSync } from "node:fs";
import process from "node:process";
import validator from "gltf-validator";

/** @typedef {{code: string, message: string, pointer?: string, severity: number}} Issue */

for (const file of process.argv.slice(2)) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)), {
    maxIssues: 0,
  });
  /** @type {Issue[]} */
  const issues = report.issues.messages;
  process.stdout.write(`${JSON.stringify(issues.filter((issue) => issue.severity === 0))}\n`);
}
