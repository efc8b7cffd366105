import { randomBytes } from 'node:crypto';
import postgres from 'postgres';
import { startCluster } from './cluster.ts';

export interface DatabaseOptions {
  /** A superuser's URL. By default TEST_DATABASE_URL, or else a cluster that lasts as long as this database. */
  server?: string;
  /** False leaves out the schema. */
  schema?: boolean;
  /** Instead of the server's default. */
  encoding?: string;
}

export interface Role {
  role: string;
  url: string;
  sql: postgres.Sql;
}

/** `url` and `sql` are for a role with no rights but its ownership of an empty schema `stafett`. */
export interface TestDatabase extends Role {
  name: string;
  /** The superuser, in this database. */
  adminUrl: string;
  admin: postgres.Sql;
  /** Another role, which may only log in. */
  createRole(): Promise<Role>;
  drop(): Promise<void>;
}

export async function createDatabase(options: DatabaseOptions = {}): Promise<TestDatabase> {
  const given = options.server ?? process.env.TEST_DATABASE_URL;
  const cluster = given ? undefined : await startCluster();
  const serverUrl = (cluster?.url ?? given) as string;
  const name = `stafett_test_${randomBytes(6).toString('hex')}`;
  const adminUrl = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
  const server = connect(serverUrl);
  const admin = connect(adminUrl);
  const roles: Role[] = [];

  async function createRole(): Promise<Role> {
    const role = `${name}_${randomBytes(3).toString('hex')}`;
    const password = randomBytes(12).toString('hex');
    await admin.unsafe(`CREATE ROLE ${role} LOGIN PASSWORD '${password}'`);
    const url = Object.assign(new URL(adminUrl), { username: role, password }).href;
    const created = { role, url, sql: connect(url) };
    roles.push(created);
    return created;
  }

  const encoding = options.encoding ? `ENCODING '${options.encoding}' LOCALE 'C'` : '';
  await server.unsafe(`CREATE DATABASE ${name} TEMPLATE template0 ${encoding}`);
  const owner = await createRole();
  if (options.schema !== false) await admin.unsafe(`CREATE SCHEMA stafett AUTHORIZATION ${owner.role}`);

  return {
    ...owner,
    name,
    adminUrl,
    admin,
    createRole,
    async drop() {
      await Promise.all([admin, ...roles.map(({ sql }) => sql)].map((sql) => sql.end({ timeout: 1 })));
      try {
        await server.unsafe(`DROP DATABASE ${name} WITH (FORCE)`);
        await server.unsafe(`DROP ROLE ${roles.map(({ role }) => role).join(', ')}`);
      } catch (error) {
        // A test may have stopped a server of its own, and then the database is gone with it.
        if (!options.server) throw error;
      } finally {
        await server.end({ timeout: 1 });
        await cluster?.stop();
      }
    },
  };
}

function connect(url: string): postgres.Sql {
  return postgres(url, { max: 5, backoff: () => 0.1, onnotice: () => {} });
}
