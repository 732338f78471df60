# A collector with its store in a volume. docs/deployment.md says how to run it.
name: loopscope

services:
  collector:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: ['serve', '--listen', '0.0.0.0:8787', '--retention', '${LOOPSCOPE_RETENTION:-90d}']
    environment:
      LOOPSCOPE_TOKEN: ${LOOPSCOPE_TOKEN:?set it to the password for the dashboard}
    ports:
      # For a TLS proxy on this machine. 0.0.0.0:8787 opens it to the network, past any firewall.
      - ${LOOPSCOPE_PUBLISH:-127.0.0.1:8787}:8787
    volumes:
      - store:/data
    restart: unless-stopped
    # The collector takes up to 27 s to finish the requests under way.
    stop_grace_period: 35s
    ulimits:
      nofile: 16384
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']

volumes:
  store:
