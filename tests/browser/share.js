// The Share dialog, as a user works it.

/** Opens the dialog if it is closed, and presses the button of one way to share. */
export async function startSharing({ page }, way, action = "Copy link") {
  await openDialog(page);
  await page.getByRole("region", { name: way }).getByRole("button", { name: action }).click();
}

export async function openDialog(page) {
  if (!(await page.getByRole("dialog").isVisible())) await page.getByRole("button", { name: "Share" }).click();
}

/** As {@link startSharing}, and returns the link. */
export async function share(viewer, way, action) {
  await startSharing(viewer, way, action);
  return viewer.page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
}
