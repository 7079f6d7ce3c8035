/** Follows page tokens, from `pageToken` on. A page may be empty and still have a next one. */
export async function* pages<Page extends { nextPageToken: string }>(
  read: (pageToken: string) => Promise<Page>,
  pageToken = "",
): AsyncGenerator<Page, void> {
  do {
    const page = await read(pageToken);
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}
