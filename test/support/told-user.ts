let count = 0;

/** What the user is shown by one hook of a new session. */
export async function toldUser(box, step = 'SessionStart') {
  const replies = await box.deliver([step], { session: `told-${++count}` });
  return replies.map(({ systemMessage = '' }) => systemMessage).join('');
}
