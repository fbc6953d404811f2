package gatewalk.probe;

import android.view.View;
import android.view.ViewGroup;
import androidx.recyclerview.widget.LinearLayoutManager;
import androidx.recyclerview.widget.RecyclerView;
import java.util.List;

/** Rows in a RecyclerView. Each has a type of its own, so none is recycled. */
final class RecyclerRows extends RecyclerView.Adapter<RecyclerView.ViewHolder> implements Rows {
    private final RecyclerView list;
    private List<View> rows = List.of();

    RecyclerRows(ViewGroup view) {
        list = (RecyclerView) view;
        // Apps often set the layout manager in code, and no row can be inflated without one.
        if (list.getLayoutManager() == null) {
            list.setLayoutManager(new LinearLayoutManager(list.getContext()));
        }
    }

    @Override
    public void show(List<View> finished) {
        rows = finished;
        list.setAdapter(this);
    }

    @Override
    public int getItemCount() {
        return rows.size();
    }

    @Override
    public int getItemViewType(int position) {
        return position;
    }

    @Override
    public RecyclerView.ViewHolder onCreateViewHolder(ViewGroup parent, int position) {
        return new RecyclerView.ViewHolder(rows.get(position)) { };
    }

    @Override
    public void onBindViewHolder(RecyclerView.ViewHolder holder, int position) { }
}
