apiVersion: apps/v1
kind: Deployment
metadata:
  name: claimdesk-scheduler
  labels: {role: worker}
spec:
  replicas: 1
  selector:
    matchLabels: {app: claimdesk-scheduler}
  template:
    metadata:
      labels: {app: claimdesk-scheduler}
    spec:
      containers:
        - name: claimdesk
          image: claimdesk-web
          args: [worker, scheduler]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: claimdesk-retrieval
  labels: {role: worker}
spec:
  replicas: 2
  selector:
    matchLabels: {app: claimdesk-retrieval}
  template:
    metadata:
      labels: {app: claimdesk-retrieval}
    spec:
      containers:
        - name: claimdesk
          image: claimdesk-web
          args: [worker, retrieval]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: claimdesk-models
  labels: {role: worker}
spec:
  replicas: 1
  selector:
    matchLabels: {app: claimdesk-models}
  template:
    metadata:
      labels: {app: claimdesk-models}
    spec:
      containers:
        - name: claimdesk
          image: claimdesk-worker
          args: [worker, models]
          resources:
            requests: {cpu: 2, memory: 3Gi}
            limits: {memory: 6Gi}
