# One image for every service. From the top of the repository:
#   docker build -f deploy/Dockerfile -t handback:0.1.0 .
FROM node:26-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && rm -r dist/bench dist/faults
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:26-bookworm-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
RUN chmod +x dist/handback.js && ln -s /app/dist/handback.js /usr/local/bin/handback && install -d -o node -g node /data
WORKDIR /data
# The base image's "node" user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 3000
ENTRYPOINT ["handback"]
CMD ["serve"]
