// `local:owner/name` is shown as `name`, unless two models would then look the same.

import { data } from "./data.js";

const models = [...new Set((data.columns ?? []).map(({ model }) => model).filter(Boolean))];
const lastPart = (model) => model.split("/").at(-1) || model;
const canShorten = new Set(models.map(lastPart)).size === models.length;

export const withShortNames = (words) =>
  canShorten ? models.reduce((so, model) => so.split(model).join(lastPart(model)), words) : words;
