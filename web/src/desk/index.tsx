// Incidents and blocking: all that the rest of the page mounts.
import type { FunctionComponent } from "preact";
import type { Alert } from "../net/alerts";
import type { Commands } from "../panels/commands/command";
import type { Subject } from "../protocol/update";
import type { Actions } from "../state/actions";
import type { Store } from "../state/store";

export class Desk {
  constructor(
    readonly store: Store,
    readonly actions: Actions,
  ) {}
}

export const DeskButtons = () => null;
export const DeskBanners = () => null;
export const SubjectActions = (_: { subject: Subject }) => null;
export const AlertActions = (_: { alert: Alert }) => null;
export const RangeActions = () => null;
export const IncidentsPanel: FunctionComponent = () => null;
export const BlocksPanel: FunctionComponent = () => null;
export const deskCommands = {} satisfies Commands;
