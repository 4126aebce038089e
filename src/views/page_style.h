#pragma once

#include <string_view>

namespace gauger::views {

// Of a Page and its charts, whose lines take the colours --c0 to --c7 in turn.
inline constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2230; --soft: #5c667a; --rule: #e2e5eb;
  --warning: #fff3d1; --c0: #2563eb; --c1: #dd6b12; --c2: #0d9470; --c3: #c92f7b; --c4: #7c4ddb; --c5: #0b93b5;
  --c6: #9c8200; --c7: #667085 }
@media (prefers-color-scheme: dark) { :root { --page: #0f1218; --card: #181d26; --ink: #e6e9ef; --soft: #98a2b5;
  --rule: #2a313e; --warning: #3d3110; --c0: #6ea3ff; --c1: #ffa257; --c2: #3ecfa2; --c3: #f77db8; --c4: #b197fc;
  --c5: #4ccbea; --c6: #e0c84f; --c7: #aab3c5 } }
* { box-sizing: border-box; margin: 0 }
body { max-width: 1120px; margin: auto; padding: clamp(16px, 4vw, 44px) clamp(12px, 3vw, 28px); color: var(--ink);
  background: var(--page); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header { margin-bottom: 22px }
header p, footer, dt, dd, th, .remark, figcaption span, .legend { color: var(--soft) }
header .kind { color: var(--c0); font-size: 12px; font-weight: 700; letter-spacing: .08em; text-transform: uppercase }
h1 { font-size: clamp(26px, 5vw, 34px); line-height: 1.3; letter-spacing: -.01em }
h2 { margin: 30px 0 10px; font-size: 18px }
footer { margin-top: 32px }
footer, dt, dd, th, .remark, .legend { font-size: 13px }
.remark { margin: -6px 0 12px }
.card { padding: 14px 16px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card) }
.warning { margin-bottom: 12px; padding: 10px 16px; border-radius: 10px; background: var(--warning); font-weight: 600 }
.facts { display: flex; flex-wrap: wrap; gap: 12px }
.facts div { flex: 1 1 clamp(140px, 16vw, 190px) }
.facts:has(> :nth-child(6)) div { flex-basis: max(140px, 22%) }
dd b { display: block; color: var(--ink); font-size: 25px; font-weight: 650; letter-spacing: -.01em }
.finding { margin-bottom: 10px; border-left: 4px solid var(--c1) }
.finding h3 { margin-bottom: 2px; font-size: 16px }
.finding p + p { margin-top: 4px; color: var(--soft) }
.finding p + p::before { content: "\2192\a0"; color: var(--c1) }
.grid { padding: 4px 6px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 8px 10px; text-align: left; white-space: nowrap }
th { font-weight: 500 }
td { border-top: 1px solid var(--rule) }
.number { text-align: right }
@media (max-width: 600px) { th, td { padding: 7px 5px; font-size: 12px }
  th, td:not(.number) { white-space: normal; overflow-wrap: normal } }
ul.card { padding-left: 34px }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)); gap: 12px }
figure { break-inside: avoid }
figcaption { font-weight: 600 }
figcaption span { margin-left: 4px; font-size: 13px; font-weight: 400 }
figure > svg { display: block; width: calc(100% - 56px); margin: 18px 12px 24px 44px; overflow: visible }
svg svg { overflow: visible }
svg text { fill: var(--soft); font-size: 11px; font-variant-numeric: tabular-nums }
svg line { stroke: var(--rule); shape-rendering: crispEdges }
.line { fill: none; stroke: currentColor; stroke-linejoin: round; vector-effect: non-scaling-stroke }
.band { fill: currentColor; opacity: .2 }
.area { fill: currentColor; opacity: .08 }
.gap { fill: var(--soft); opacity: .16 }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; padding-top: 4px }
.legend i { display: inline-block; width: 12px; height: 3px; margin-right: 5px; border-radius: 2px;
  background: currentColor; vertical-align: middle }
)";

}  // namespace gauger::views
