import { execFileSync } from 'node:child_process';
import { chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder, type Folder } from './child.ts';

export interface ServerFolder extends Folder {
  /** Spawn options that run a program as the folder's owner. */
  account: { cwd: string; uid?: number; gid?: number };
  /** Writes a file that only the owner can read, and returns its path. */
  write(name: string, text: string): string;
}

/** A folder for Postgres or PgBouncer. Neither runs as root, so under root it belongs to `nobody`. */
export function createServerFolder(): ServerFolder {
  const folder = createFolder();
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  const owner = process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
  if (owner) chownSync(folder.path, owner.uid, owner.gid);
  return {
    ...folder,
    account: { cwd: folder.path, ...owner },
    write(name, text) {
      const path = join(folder.path, name);
      writeFileSync(path, text, { mode: 0o600 });
      if (owner) chownSync(path, owner.uid, owner.gid);
      return path;
    },
  };
}
