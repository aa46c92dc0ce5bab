// The site's own behaviour, on top of the figures' player.
import { askPython } from "./python.js";
Object.assign(globalThis, { askPython });
