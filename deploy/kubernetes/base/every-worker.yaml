# Every worker touches this file while its main loop runs.
apiVersion: apps/v1
kind: Deployment
metadata: {name: every-worker}
spec:
  template:
    spec:
      containers:
        - name: claimdesk
          livenessProbe:
            exec:
              command: [sh, -c, 'find "$CLAIMDESK_HOME/alive/$HOSTNAME" -mmin -2 | grep -q .']
            initialDelaySeconds: 60
            periodSeconds: 30
