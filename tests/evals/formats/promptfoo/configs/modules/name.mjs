import { basename } from "node:path";
export default (output) => basename(output);
