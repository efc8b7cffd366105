# Build from the repository's root:
#   docker build -f docker/Dockerfile --target enqueue -t stafett-enqueue .
# The targets are enqueue, deliver, work and cli.

# Any Debian or Ubuntu image with Node 24 and npm.
ARG BASE=docker.io/library/node:24-slim

# The output is plain JavaScript, so one native build serves every platform.
FROM --platform=$BUILDPLATFORM ${BASE} AS build
# pnpm is a native program, which does not use the certificates built into Node.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates
WORKDIR /src
COPY . .
RUN npx --yes pnpm@12 install --frozen-lockfile \
 && npx --yes pnpm@12 exec tsx scripts/build.ts \
 && mv dist/roles /roles

FROM ${BASE} AS runtime
RUN rm -rf /usr/local/lib/node_modules /opt/yarn-* /usr/local/include/node \
      /usr/local/bin/npm /usr/local/bin/npx /usr/local/bin/corepack /usr/local/bin/yarn /usr/local/bin/yarnpkg
WORKDIR /app
# COPY keeps a file's mode, and a checkout made under a strict umask is readable by its owner alone.
COPY --chmod=644 LICENSE package.json docker/healthcheck.mjs /app/
ENV NODE_ENV=production
# A number, because Kubernetes cannot check runAsNonRoot against a name.
USER 1000:1000

# The whole command, less the embedded database.
FROM runtime AS cli
COPY --from=build /src/dist /app/dist
COPY --chmod=644 docker/compose/secrets.mjs /app/
ENTRYPOINT ["node", "/app/dist/stafett.js"]

FROM runtime AS work
USER 0:0
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates git openssh-client python3 python3-venv python-is-python3 tini \
 && rm -rf /var/lib/apt/lists/* \
 && install --directory --owner 1000 --group 1000 /var/lib/stafett
USER 1000:1000
COPY --from=build /src/dist /app/dist
# git and pip keep their files under HOME and TMPDIR, so one writable folder is enough.
ENV STAFETT_WORK_DIR=/var/lib/stafett HOME=/var/lib/stafett TMPDIR=/var/lib/stafett
VOLUME /var/lib/stafett
# tini reaps the processes that a task leaves behind.
ENTRYPOINT ["tini", "--", "node", "/app/dist/stafett.js", "work"]

FROM runtime AS deliver
COPY --from=build /roles/deliver /app/
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["node", "/app/healthcheck.mjs"]
ENTRYPOINT ["node", "/app/main.js"]

FROM runtime AS enqueue
COPY --from=build /roles/enqueue /app/
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["node", "/app/healthcheck.mjs", "--api"]
ENTRYPOINT ["node", "/app/main.js"]
