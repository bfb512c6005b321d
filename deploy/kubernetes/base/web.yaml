apiVersion: apps/v1
kind: Deployment
metadata: {name: claimdesk-web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: claimdesk-web}
  template:
    metadata:
      labels: {app: claimdesk-web}
    spec:
      containers:
        - name: claimdesk
          image: claimdesk-web
          ports: [{name: http, containerPort: 8000}]
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # Not /healthz: restarting the site does not cure a database outage.
          livenessProbe:
            tcpSocket: {port: http}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: claimdesk-web}
spec:
  selector: {app: claimdesk-web}
  ports: [{name: http, port: 80, targetPort: http}]
