import { checkProject, graphOf } from '@handback/language';
import { sourcesOf } from '@handback/testing';
import { mermaidOf } from './mermaid';

const graph = graphOf(
  checkProject(
    sourcesOf(`
      SUPERVISOR: end
      GOAL: "Route"
      HANDOFF:
        - TO: Scales
          WHEN: input contains "<b>|%%{init}%% \`fa:fa-x\`"
          RETURN: true
          ON_RETURN:
            action: resume_intent
            map: {weight: kilos}
      AGENT: Scales
      GOAL: "Weigh"
      DELEGATE:
        - TO: Rates
          INPUT: {load: weight}
          RETURNS: {price: cost}
      ESCALATE:
        routing: {connection: counter, post_agent: end}
      AGENT: Rates
      GOAL: "Price"
    `),
  ).program,
);

it('gives each way out, with what crosses and whether control comes back', () => {
  expect(graph.edges).toMatchObject([
    {
      kind: 'handoff',
      to: 'Scales',
      returns: { action: 'resume_intent', map: [{ from: 'weight', to: 'kilos' }] },
    },
    {
      kind: 'delegate',
      passes: [{ from: 'weight', to: 'load' }],
      returns: { map: [{ from: 'price', to: 'cost' }] },
    },
    { kind: 'escalation', from: 'Scales', to: 'desk:counter', returns: undefined },
  ]);
});

it("draws return paths dotted, and keeps an author's text from being read as Mermaid", () => {
  expect(mermaidOf(graph).split('\n  ')).toEqual(
    expect.arrayContaining([
      'n0{{"end"}}',
      'n0 -->|"input contains #34;#60;b#62;#124;#37;#37;#123;init#125;#37;#37; #96;fa#58;fa-x#96;#34;"| n1',
      'n1 -.->|"resume_intent<br>weight → kilos"| n0',
    ]),
  );
});
