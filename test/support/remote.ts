import { sandbox } from './in-sandbox.ts';

/** An initialised, clean sandbox whose `main` tracks a bare repository beside it, and in which a shell can commit. */
export async function withRemote(files) {
  const box = await sandbox(files).init();
  box.commit();
  box.write('../home/.gitconfig', '[user]\nname = test\nemail = test@example.invalid\n');
  box.git('init', '-q', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', box.path('../origin.git'));
  box.git('push', '-qu', 'origin', 'main');
  return box;
}
