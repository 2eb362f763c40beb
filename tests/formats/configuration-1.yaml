format: 1
pipeline: adaptive
model: {name: small-model, base_url: "http://localhost:8000/v1", price: {input: 1, output: 2}}
roles: {critic: false, repair: {name: large-model}}
meaning: true
candidates: 2
budget: {cost: 2.5, steps: 50}
