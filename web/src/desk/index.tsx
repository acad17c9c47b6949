// Incidents and blocking: all that the rest of the page mounts.

export { deskCommands } from "./commands";

// These import the registry, which reads the commands as it loads, so they must come after them.

export { BlocksPanel } from "./blocks/panel";
export { DeskBanners } from "./blocks/signs";
export { AlertActions, DeskButtons, RangeActions, SubjectActions } from "./buttons";
export { Desk } from "./desk";
export { IncidentsPanel } from "./incidents/panel";
