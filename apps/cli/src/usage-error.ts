/** Something that the user can put right. It is shown as its message alone. */
export class UsageError extends Error {}
