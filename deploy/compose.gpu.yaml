# docker compose -f compose.yaml -f compose.gpu.yaml up --build -d
# The model worker starts one process for each GPU that it sees.
services:
  models:
    environment:
      CLAIMDESK_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]
